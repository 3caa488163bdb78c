import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as core from "@actions/core";
import { invoke } from "../../commands/define.ts";
import { kebab } from "../../commands/fields.ts";
import type { Host } from "../../core/host.ts";
import { publish } from "../../core/problems.ts";
import { quoteToolOutput } from "../../report/terminal.ts";
import { createHost, type Installation } from "../host.ts";
import { progressLines } from "../progress.ts";
import type { Action, Job } from "./define.ts";
import { trustingWorkspace } from "./git.ts";
import type { Reporter } from "./reporting.ts";

export const spellInput = (field: string): string => `The input ${kebab(field)}`;

/** A host whose tools cannot issue workflow commands: the runner ignores them from a tool's first byte until `resume`. */
export function actionHost(installation: Installation): { host: Host; resume(): void } {
  let marker: string | undefined;
  const host = createHost(installation, {
    progress: progressLines(core.info),
    toolOutput(text) {
      if (!marker) {
        marker = randomUUID();
        core.info(`::stop-commands::${marker}`);
      }
      process.stdout.write(quoteToolOutput(text));
    },
  });
  const resume = () => {
    if (marker) core.info(`::${marker}::`);
    marker = undefined;
  };
  return { host: { ...host, ci: true, git: trustingWorkspace(host) }, resume };
}

export function createJob(action: Action, { host, resume }: ReturnType<typeof actionHost>, reporter: Reporter): Job {
  const output = (name: string, value: unknown) => {
    if (value !== undefined && value !== null && name in action.outputs) core.setOutput(name, value);
  };
  return {
    host,
    output,
    attempt: (work) => reporter.showingErrors(host, work),
    failed: () => reporter.failed,
    warn: (warning) => reporter.warn(publish(warning, host)),
    async call(command, given, { quiet } = {}) {
      const taken = Object.entries(given).filter(([name]) => name in command.input.shape);
      const result = await invoke(command, Object.fromEntries(taken), host, spellInput);
      resume();
      if (quiet && result.ok) return result;
      reporter.show(result);
      for (const [name, value] of Object.entries({ status: result.ok ? undefined : "FAILED", ...result.output }))
        output(kebab(name), value);
      return result;
    },
    tempPath(name) {
      const folder = join(host.env.RUNNER_TEMP ?? tmpdir(), `benchlock-${randomUUID().slice(0, 8)}`);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return join(folder, name);
    },
  };
}
