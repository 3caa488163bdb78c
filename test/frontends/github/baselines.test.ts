import { describe, expect, test } from "vitest";
import { runAction } from "../../support/actions.ts";
import {
  allowNoDrop,
  finding,
  gatedRepository,
  github,
  INPUTS,
  LOSES_ONE,
  pullRequestEvent,
} from "../../support/pull-requests.ts";

/** A repository with a `max_drop`. `record` runs the workflow on its checkout, and lists that as a run at `commit`. */
async function withMaxDrop() {
  const repository = await gatedRepository(allowNoDrop);
  const hub = await github();
  const run = (env, inputs) => runAction("benchlock", { ...INPUTS, ...inputs }, { cwd: repository.cwd, env });
  async function record(commit, event = "push", fields = {}) {
    expect((await run(hub.event(event, {}))).codes).toEqual([]);
    hub.finishPush(commit, { event, ...fields });
    hub.runs.unshift(hub.runs.pop());
    return hub.runs[0];
  }
  return { ...repository, hub, run, record };
}

describe("a baseline", () => {
  test.each(["workflow_dispatch", "schedule"])("that has expired is renewed by a %s run", async (event) => {
    const { base, propose, hub, run, record } = await withMaxDrop();
    await record(base);
    for (const artifact of hub.service.artifacts) artifact.expired = true;
    expect(await run(hub.pullRequest(base))).toMatchObject({
      codes: ["gate_baseline_missing"],
      summary: expect.stringContaining("Start the workflow by hand"),
    });
    await record(base, event);
    await propose(LOSES_ONE);
    expect((await run(hub.pullRequest(base))).codes).toEqual(["gate_dropped"]);
  });

  test("comes from an older run of the commit when the newest left none", async () => {
    const { base, hub, run, record } = await withMaxDrop();
    const push = await record(base);
    hub.runs.unshift({ ...push, id: 999, event: "workflow_dispatch" });
    expect(await run(hub.pullRequest(base))).toMatchObject({
      codes: [],
      summary: expect.stringContaining(`run ${push.id},`),
    });
  });

  test("is waited for while the base commit's run goes on, for as long as the input allows", async () => {
    const { base, propose, hub, run, record } = await withMaxDrop();
    const push = await record(base, "push", { conclusion: null });
    await propose(LOSES_ONE);
    expect(await run(hub.pullRequest(base), { "baseline-wait": 0 })).toMatchObject({
      codes: ["gate_baseline_missing"],
      summary: expect.stringContaining("has not ended"),
    });
    let asked = 0;
    Object.defineProperty(push, "conclusion", { get: () => (++asked > 2 ? "success" : null) });
    expect((await run(hub.pullRequest(base))).codes).toEqual(["gate_dropped"]);
  });

  test("in a merge queue is the run of the group ahead, which no push has run", async () => {
    const { base, propose, hub, run, record } = await withMaxDrop();
    await record(base);
    const group = (base_sha, head_sha) => hub.event("merge_group", { merge_group: { base_sha, head_sha } });
    const first = await propose({ "notes.txt": "harmless" });
    expect((await run(group(base, first))).codes).toEqual([]);
    hub.finishPush(first, { event: "merge_group" });
    const second = await propose(LOSES_ONE);
    expect((await run(group(first, second))).codes).toEqual(["gate_dropped"]);
    hub.runs.pop();
    expect((await run(group(first, second))).codes).toEqual(["gate_baseline_missing"]);
  });

  test("of a stacked pull request is the default branch's, where the stack left it", async () => {
    const { base, propose, hub, run, record } = await withMaxDrop();
    const push = await record(base);
    const lower = await propose({}, (plan) => plan.comparators[0].argv.push("--fast"));
    hub.forks[`main...${lower}`] = base;
    const onto = async (branch) =>
      (await run(hub.event("pull_request", pullRequestEvent(lower, undefined, branch)))).codes;
    // A branch that was never run is not known to be a pull request's.
    expect(await onto("lower")).toEqual(["gate_baseline_missing"]);
    hub.runs.push({ ...push, id: 999, head_sha: lower, event: "pull_request" });
    expect([await onto("lower"), await onto("main")]).toEqual([[], ["gate_baseline_missing"]]);
    await propose(LOSES_ONE);
    expect(await onto("lower")).toEqual(["gate_dropped"]);
  });
});

test("after a run is repeated, a name gives the last attempt's artifact and an ID gives its own", async () => {
  const { cwd, propose } = await gatedRepository(() => {}, LOSES_ONE);
  const { env, service } = await github();
  const run = async (action, inputs) => (await runAction(action, inputs, { cwd, env })).outputs;
  service.nextId = 100;
  const first = await run("execute", INPUTS);
  Object.assign(service, { attempt: 2, nextId: 1 });
  await propose({ "tools/caller": finding(60, 80, 120) });
  const second = await run("execute", INPUTS);
  expect(Number(second["artifact-id"])).toBeLessThan(Number(first["artifact-id"]));
  const verdicts = [];
  for (const artifact of [second["artifact-name"], first["artifact-id"], second["artifact-id"]])
    verdicts.push((await run("gate", { artifact })).verdict);
  expect(verdicts).toEqual(["PASS", "FAIL", "PASS"]);
});
