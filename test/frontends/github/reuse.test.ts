import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runAction } from "../../support/actions.ts";
import { readJson, tempFolder } from "../../support/files.ts";
import { caller, tool } from "../../support/plans.ts";
import { finding, gatedRepository, github, INPUTS } from "../../support/pull-requests.ts";

/** A repository with the callers `ours` and `rival`, whose base commit has been run. Each run's evidence is kept. */
async function afterPush(data) {
  const repository = await gatedRepository(
    (plan) => {
      plan.data = data;
      plan.comparators.push(caller("rival", { tool: tool("tools/rival") }));
    },
    { "tools/rival": `${finding(60, 80, 120)}echo called\n` },
  );
  const [hub, kept] = [await github(), tempFolder()];
  async function run(env, name, inputs = {}, action = "benchlock") {
    const out = join(kept, name);
    const { codes, annotations } = await runAction(action, { ...INPUTS, out, ...inputs }, { cwd: repository.cwd, env });
    const { callsets } = readJson(out, "external-validation.manifest.json");
    const reused = callsets.filter(({ steps }) => steps[0].reused).map(({ id }) => id);
    return { codes, reused, refused: annotations.some((line) => line.includes("reuse_refused")) };
  }
  expect(await run(hub.event("push", {}), "base", { reuse: join(kept, "absent") })).toMatchObject({ codes: [] });
  hub.finishPush(repository.base);
  return { ...repository, hub, kept, run };
}

describe("a pull request", () => {
  test("on public data runs only the comparator that it changes, and fails on that", async () => {
    const { base, propose, hub, run } = await afterPush("public");
    await propose({ "tools/caller": finding(60, 80) });
    const { codes, reused } = await run(hub.pullRequest(base), "proposed");
    expect([codes.length > 0, reused]).toEqual([true, ["rival"]]);
    expect((await run(hub.pullRequest(base), "executed", {}, "execute")).reused).toEqual(["rival"]);
  });

  test("that changes a comparator's limits runs it, and fails if it no longer fits them", async () => {
    const { base, propose, hub, run } = await afterPush("public");
    await propose({}, (plan) => Object.assign(plan.comparators[1], { limits: { log_bytes: 1 } }));
    expect(await run(hub.pullRequest(base), "proposed")).toMatchObject({ codes: ["log_overflow"], reused: ["ours"] });
  });

  test("on patient data reuses the base commit's kept evidence, and no other", async () => {
    const { base, hub, kept, run } = await afterPush(undefined);
    const from = (name) => ({ reuse: join(kept, name) });
    expect(await run(hub.pullRequest(base), "bare")).toEqual({ codes: [], reused: [], refused: false });
    expect(await run(hub.pullRequest(base), "own", from("base"))).toEqual({
      codes: [],
      reused: ["ours", "rival"],
      refused: false,
    });
    await run(hub.event("push", {}), "unlisted");
    expect(await run(hub.pullRequest(base), "stray", from("unlisted"))).toMatchObject({ reused: [], refused: true });
    expect(await run(hub.event("push", {}), "merged", from("own"))).toMatchObject({ reused: [], refused: true });
  });
});
