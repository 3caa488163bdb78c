import * as core from "@actions/core";
import { parseInput } from "../../commands/define.ts";
import { failIfAny } from "../../core/problems.ts";
import type { Installation } from "../host.ts";
import { ACTIONS } from "./actions/index.ts";
import type { Action } from "./define.ts";
import { readInputs } from "./inputs.ts";
import { actionHost, createJob, spellInput } from "./job.ts";
import { Reporter } from "./reporting.ts";

export async function main(installation: Installation, name: string): Promise<void> {
  const runner = actionHost(installation);
  const reporter = new Reporter();
  await reporter.showingErrors(runner.host, async () => {
    const action = await loadAction(name);
    // Saved before anything starts: a cancelled job kills this process, and only the post step is left to clean up.
    if (action.startsTools && process.env.GITHUB_STATE) core.saveState("run", `${name} ${runner.host.token}`);
    const input = parseInput(action.input, readInputs(action), spellInput);
    const job = createJob(action, runner, reporter);
    if (action.readsSettings?.(input) ?? "config" in action.input.shape)
      input.config = await (await import("./base-settings.ts")).settingsFile(job, input);
    await action.run(input, job);
  });
}

export async function post(installation: Installation): Promise<void> {
  const [name, token] = core.getState("run").split(" ");
  if (!name || !token) return;
  const host = { ...actionHost(installation).host, token };
  const reporter = new Reporter();
  await reporter.showingErrors(host, async () => {
    const { removeLeftovers } = await import("../../execution/leftovers.ts");
    failIfAny((await removeLeftovers(host, { token })).problems);
  });
  await reporter.showingErrors(host, async () => {
    await (await loadAction(name)).cleanUp?.(host);
  });
}

async function loadAction(name: string): Promise<Action> {
  const load = ACTIONS[name];
  if (!load) throw new Error(`no action is named ${name}`);
  return (await load()).default;
}
