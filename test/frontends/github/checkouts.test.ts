import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { commit, git } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { readJson, tempFolder, writeFiles } from "../../support/files.ts";
import {
  acceptance,
  gatedRepository,
  github,
  INPUTS,
  LOSES_ONE,
  lowerThreshold,
  pullRequestEvent,
} from "../../support/pull-requests.ts";
import { describeWith } from "../../support/tools.ts";

const ACCEPTED = ".github/benchlock-accepted";

/** Stands for the repository on GitHub: a branch `change` beside `main`, and checkouts as actions/checkout makes them. */
async function hosted() {
  const { cwd: origin, base, propose } = await gatedRepository();
  const hub = await github();
  await git(origin, "config", "uploadpack.allowAnySHA1InWant", "true");
  await git(origin, "branch", "change");
  async function on(branch, files, editPlan) {
    await git(origin, "switch", branch);
    return propose(files, editPlan);
  }
  async function merge() {
    await git(origin, "switch", "--detach", "main");
    await git(origin, "merge", "--no-ff", "--message=merge", "change");
    return git(origin, "rev-parse", "HEAD");
  }
  async function checkOut(sha) {
    const cwd = tempFolder();
    await git(cwd, "init");
    await git(cwd, "remote", "add", "origin", `file://${origin}`);
    await git(cwd, "fetch", "--depth=1", "origin", sha);
    await git(cwd, "checkout", sha);
    return cwd;
  }
  const run = async (sha, event, payload, action = "benchlock") =>
    runAction(action, INPUTS, { cwd: await checkOut(sha), env: hub.event(event, payload) });
  return { origin, base, on, merge, checkOut, run };
}

describe("a change that gets no repository variable", () => {
  test("is accepted from a file on the base branch, when the same job runs again", async () => {
    const { base, on, merge, run } = await hosted();
    const head = await on("change", LOSES_ONE, lowerThreshold);
    const merged = await merge();
    const again = () => run(merged, "pull_request", pullRequestEvent(base, head));
    const digest = acceptance(await again());
    await on("main", { [ACCEPTED]: `# withdrawn: ${digest}\n` });
    expect((await again()).codes).toContain("plan_changed");
    await on("main", { [ACCEPTED]: `\ufeff${digest} # a lower recall\r\n` });
    expect(await again()).toMatchObject({ codes: [], outputs: { verdict: "PASS" } });
  });

  test("cannot accept itself in that file", async () => {
    const { base, on, run } = await hosted();
    const judge = (head) => run(head, "pull_request", pullRequestEvent(base, head));
    const digest = acceptance(await judge(await on("change", LOSES_ONE, lowerThreshold)));
    expect((await judge(await on("change", { [ACCEPTED]: digest }))).codes).toContain("plan_changed");
  });
});

describe("under pull_request_target", () => {
  test("the base cannot pass for the pull request, whose head or merge is judged", async () => {
    const { base, on, merge, run } = await hosted();
    const head = await on("change", LOSES_ONE);
    const codes = async (sha, action) =>
      (await run(sha, "pull_request_target", pullRequestEvent(base, head), action)).codes;
    for (const action of ["benchlock", "execute", "validate", "wdl-check"])
      expect(await codes(base, action), action).toEqual(["checkout_not_pull_request"]);
    expect(await codes(head)).toEqual(["gate_below_minimum"]);
    expect(await codes(await merge())).toEqual(["gate_below_minimum"]);
    expect(await codes(head, "execute")).toEqual([]);
  });

  test("nor can the merge of an earlier head, unless that is what was merged", async () => {
    const { base, on, merge, run } = await hosted();
    await on("change", { "notes.txt": "harmless" });
    const stale = await merge();
    const payload = pullRequestEvent(base, await on("change", LOSES_ONE));
    payload.pull_request.merge_commit_sha = stale;
    expect((await run(stale, "pull_request_target", payload)).codes).toEqual(["checkout_not_pull_request"]);
    payload.pull_request.merged = true;
    expect((await run(stale, "pull_request_target", payload)).codes).toEqual([]);
  });
});

describe("a head that is checked out by itself", () => {
  test("has not deleted a plan that its base gained later, but answers for one that it did delete", async () => {
    const { origin, on, run } = await hosted();
    const plan = (run_id) => ({ ...readJson(origin, "plan.json"), run_id });
    await on("main", { "old.json": plan("old") });
    await git(origin, "branch", "--force", "change");
    const tip = await on("main", { "new.json": plan("new") });
    const judge = (head) => run(head, "pull_request", pullRequestEvent(tip, head));
    expect((await judge(await on("change", { "notes.txt": "harmless" }))).codes).toEqual([]);
    rmSync(join(origin, "old.json"));
    const refused = await judge(await commit(origin));
    expect([refused.codes, refused.log]).toEqual([["plan_deleted"], expect.stringContaining("old.json")]);
  });

  test("is told to catch up when its base has changed the thresholds, and its merge passes", async () => {
    const { on, merge, run } = await hosted();
    const tip = await on("main", {}, (plan) => Object.assign(plan.gate.thresholds[0], { min: 1 }));
    const head = await on("change", { "notes.txt": "harmless" });
    const codes = async (sha) => (await run(sha, "pull_request", pullRequestEvent(tip, head))).codes;
    expect([await codes(head), await codes(await merge())]).toEqual([["branch_behind"], []]);
  });
});

test("a merge queue's group is held to the plan of the commit before it", async () => {
  const { base, on, merge, run } = await hosted();
  async function queued(files, editPlan) {
    await on("change", files, editPlan);
    const head_sha = await merge();
    return (
      await run(head_sha, "merge_group", { merge_group: { base_sha: base, base_ref: "refs/heads/main", head_sha } })
    ).codes;
  }
  expect(await queued({ "notes.txt": "harmless" })).toEqual([]);
  expect(await queued(LOSES_ONE, lowerThreshold)).toEqual(["plan_changed", "gate_below_minimum"]);
});

describeWith([{ "root, to give a folder away": process.getuid?.() === 0 }], "a checkout that another user owns", () => {
  test("is read when it is in the job's workspace, as in a container job, and not elsewhere", async () => {
    const { base, on, checkOut } = await hosted();
    const head = await on("change", { "notes.txt": "harmless" });
    const cwd = await checkOut(head);
    await execa("chown", ["-R", "12345", cwd]);
    const hub = await github();
    const HOME = writeFiles(tempFolder(), { ".gitconfig": "[safe]\n\tdirectory =\n" });
    const run = (GITHUB_WORKSPACE) => {
      const env = { ...hub.event("pull_request", pullRequestEvent(base, head)), HOME, GITHUB_WORKSPACE };
      return runAction("benchlock", INPUTS, { cwd, env });
    };
    expect(await run(tempFolder())).toMatchObject({
      codes: ["base_unreadable"],
      log: expect.stringContaining("dubious ownership"),
    });
    expect((await run(cwd)).codes).toEqual([]);
  });
});
