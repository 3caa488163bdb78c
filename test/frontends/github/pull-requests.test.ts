import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ACT, act, commit, git, USES } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { readJson, readText, tempFolder, writeFiles } from "../../support/files.ts";
import { draftPlan, script, vcf } from "../../support/plans.ts";
import {
  acceptance,
  allowNoDrop,
  gatedRepository,
  github,
  INPUTS,
  LOSES_ONE,
  lowerThreshold,
  pullRequestEvent,
  WORKFLOW,
} from "../../support/pull-requests.ts";
import { describeWith } from "../../support/tools.ts";

async function pullRequest({ cwd, base }, inputs = {}, hub = undefined) {
  return runAction("benchlock", { ...INPUTS, ...inputs }, { cwd, env: (hub ?? (await github())).pullRequest(base) });
}

describe("a pull request", () => {
  test("passes when it changes only how its caller runs, even from a shallow checkout", async () => {
    const { cwd, base, propose } = await gatedRepository();
    await propose({}, (plan) => plan.comparators[0].argv.push("--fast"));
    const shallow = tempFolder();
    await git(shallow, "clone", "--depth=1", `file://${cwd}`, ".");
    expect(await pullRequest({ cwd: shallow, base })).toMatchObject({ exitCode: 0, outputs: { verdict: "PASS" } });
  });

  test("that lowers a threshold is held to the old one, until a maintainer accepts that very change", async () => {
    const repository = await gatedRepository();
    await repository.propose(LOSES_ONE, lowerThreshold);
    const refused = await pullRequest(repository);
    expect(refused).toMatchObject({
      exitCode: 1,
      outputs: { verdict: "FAIL" },
      codes: ["plan_changed", "gate_below_minimum"],
    });
    expect(readJson(refused.outputs.report, "verdict.json").verdict).toBe("FAIL");
    const accept = `sha256:other ${acceptance(refused)}`;
    expect(await pullRequest(repository, { accept })).toMatchObject({ exitCode: 0, outputs: { verdict: "PASS" } });
    await repository.propose({}, (plan) => Object.assign(plan.gate.thresholds[0], { min: 0.1 }));
    expect((await pullRequest(repository, { accept })).codes).toContain("plan_changed");
  });

  test("that names another sample fails by name, until a maintainer accepts it", async () => {
    const calls = vcf([60, 80, 120], "caller")
      .replace("INFO\n", "INFO\tFORMAT\tA\tB\n")
      .replaceAll("PASS\t.", "$&\tGT\t0/0\t0/1");
    const sample = (name) => (plan) => Object.assign(plan.comparators[0], { sample: name });
    const repository = await gatedRepository(sample("A"), { "tools/caller": script(`printf '%s' '${calls}' > "$2"`) });
    await repository.propose({}, sample("B"));
    const refused = await pullRequest(repository);
    expect([refused.codes, refused.log]).toEqual([["plan_changed"], expect.stringContaining("changes the `sample`")]);
    expect((await pullRequest(repository, { accept: acceptance(refused) })).exitCode).toBe(0);
  });

  test("that edits a library of the evaluator fails, until a maintainer accepts that very edit", async () => {
    const evaluated = (plan) => {
      plan.evaluation = { ...draftPlan().evaluation, scores: { format: "som.py", output: "count" } };
      plan.evaluation.tool.runtime_dirs = ["lib"];
    };
    const repository = await gatedRepository(evaluated, {
      "lib/count.py": "strict",
      "tools/evaluator": script('printf ",type,tp,fp,fn\\n0,SNVs,3,0,0\\n" > "$4.txt"'),
    });
    await repository.propose({ "notes.txt": "harmless" });
    expect((await pullRequest(repository)).codes).toEqual([]);
    await repository.propose({ "lib/count.py": "lenient" });
    const refused = await pullRequest(repository);
    expect(refused.codes).toEqual(["plan_changed"]);
    expect((await pullRequest(repository, { accept: acceptance(refused) })).codes).toEqual([]);
    await repository.propose({ "lib/count.py": "more lenient" });
    expect((await pullRequest(repository, { accept: acceptance(refused) })).codes).toEqual(["plan_changed"]);
  });

  test("that puts another truth into a public plan uploads nothing, until a maintainer accepts it", async () => {
    const repository = await gatedRepository();
    await repository.propose({ "data/truth.vcf": vcf([60, 80], "patient") });
    const hub = await github();
    const refused = await pullRequest(repository, {}, hub);
    expect([refused.codes, refused.outputs.verdict, hub.service.artifacts]).toEqual([["plan_changed"], "FAIL", []]);
    expect((await pullRequest(repository, { accept: acceptance(refused) }, hub)).exitCode).toBe(0);
    expect(hub.service.artifacts).not.toEqual([]);
  });

  test("that removes the gate still meets the old one", async () => {
    const repository = await gatedRepository();
    await repository.propose(LOSES_ONE, (plan) => delete plan.gate);
    expect((await pullRequest(repository)).codes).toEqual(["plan_changed", "gate_below_minimum"]);
  });

  test("that declares patient data public is stopped before anything runs", async () => {
    const repository = await gatedRepository((plan) => delete plan.data);
    await repository.propose({}, (plan) => Object.assign(plan, { data: "public" }));
    const hub = await github();
    expect(await pullRequest(repository, {}, hub)).toMatchObject({
      exitCode: 1,
      codes: ["plan_changed"],
      outputs: { status: "FAILED" },
    });
    const env = hub.pullRequest(repository.base);
    for (const action of ["dry-run", "execute"])
      expect((await runAction(action, INPUTS, { cwd: repository.cwd, env })).codes, action).toEqual(["plan_changed"]);
    expect(hub.service.artifacts).toEqual([]);
  });

  test("that declares patient data public in a new plan is stopped too, until a maintainer accepts it", async () => {
    const repository = await gatedRepository((plan) => delete plan.data);
    await repository.propose({
      "new.json": { ...readJson(repository.cwd, "plan.json"), run_id: "new", data: "public" },
    });
    const hub = await github();
    const refused = await pullRequest(repository, { plan: "new.json" }, hub);
    expect(refused.summary).toContain('declares the input "reads" public');
    expect([refused.exitCode, hub.service.artifacts]).toEqual([1, []]);
    expect((await pullRequest(repository, { plan: "new.json", accept: acceptance(refused) })).exitCode).toBe(0);
  });

  test("that loses patient variants fails without naming them", async () => {
    const repository = await gatedRepository((plan) => delete plan.data);
    await repository.propose(LOSES_ONE);
    const hub = await github();
    const { exitCode, log, summary } = await pullRequest(repository, {}, hub);
    expect(exitCode).toBe(1);
    expect(
      JSON.stringify([log, summary, hub.service.artifacts.map(({ name }) => hub.service.files(name))]),
    ).not.toMatch(/chr1(:|\\t)120/);
  });

  test("may add a plan, which is judged by itself, but may not swap one for another", async () => {
    const repository = await gatedRepository();
    const { cwd } = repository;
    writeFiles(cwd, { "new.json": { ...readJson(cwd, "plan.json"), run_id: "new" } });
    await commit(cwd);
    expect(await pullRequest(repository, { plan: "new.json" })).toMatchObject({
      exitCode: 0,
      summary: expect.stringContaining("judged by its own"),
    });
    rmSync(join(cwd, "plan.json"));
    await commit(cwd);
    const refused = await pullRequest(repository, { plan: "new.json" });
    expect(refused.codes).toEqual(["plan_deleted"]);
    expect((await pullRequest(repository, { plan: "new.json", accept: acceptance(refused) })).exitCode).toBe(0);
  });

  test("cannot make its plan look new by turning the plan's folder into a link", async () => {
    const { cwd: project } = await gatedRepository();
    const cwd = tempFolder();
    mkdirSync(join(cwd, "ci"));
    cpSync(project, join(cwd, "ci/gate"), { recursive: true, filter: (path) => !path.endsWith(".git") });
    const base = await commit(cwd);
    renameSync(join(cwd, "ci/gate"), join(cwd, "moved"));
    symlinkSync("../moved", join(cwd, "ci/gate"));
    await commit(cwd);
    const run = () => pullRequest({ cwd, base }, { plan: "ci/gate/plan.json", slot: "caller=moved/tools/caller" });
    expect((await run()).exitCode).toBe(0);
    const plan = readJson(cwd, "moved/plan.json");
    lowerThreshold(plan);
    writeFiles(join(cwd, "moved"), { ...LOSES_ONE, "plan.json": plan });
    await commit(cwd);
    expect((await run()).codes).toEqual(["plan_changed", "gate_below_minimum"]);
  });

  test("is judged by the commit that it was merged into, where the event names an older one", async () => {
    const { cwd, base: stale, propose } = await gatedRepository(lowerThreshold);
    const tip = await propose({}, (plan) => Object.assign(plan.gate.thresholds[0], { min: 0.9 }));
    async function merged(head) {
      const merge = await git(cwd, "commit-tree", "-p", tip, "-p", head, "-m", "Merge", `${head}^{tree}`);
      const event = tempFolder({ "event.json": { pull_request: { base: { sha: stale }, head: { sha: head } } } });
      const env = {
        GITHUB_EVENT_NAME: "pull_request",
        GITHUB_EVENT_PATH: join(event, "event.json"),
        GITHUB_SHA: merge,
      };
      return (await runAction("benchlock", { ...INPUTS, upload: false }, { cwd, env })).codes;
    }
    expect(await merged(await propose({ "notes.txt": "harmless" }))).toEqual([]);
    expect(await merged(await propose(LOSES_ONE, lowerThreshold))).toEqual(["plan_changed", "gate_below_minimum"]);
  });

  test("cannot loosen the policy file that a gate job is given", async () => {
    const { cwd, propose } = await gatedRepository(lowerThreshold);
    const loose = { ...readJson(cwd, "plan.json"), run_id: "policy" };
    const strict = { ...loose, gate: { thresholds: [{ type: "snv", metric: "recall", min: 0.9 }] } };
    const env = (await github()).pullRequest(await propose({ "policy.json": strict }));
    await propose({ ...LOSES_ONE, "policy.json": loose });
    const { outputs } = await runAction("execute", { ...INPUTS, upload: false }, { cwd, env });
    const gate = (inputs) => runAction("gate", { dir: outputs.out, policy: "policy.json", ...inputs }, { cwd, env });
    const refused = await gate({});
    expect(refused.codes).toEqual(["plan_changed", "gate_below_minimum"]);
    expect((await gate({ accept: acceptance(refused) })).exitCode).toBe(0);
  });

  test("fails when its base commit cannot be read", async () => {
    const { cwd } = await gatedRepository();
    expect(await pullRequest({ cwd, base: "0".repeat(40) })).toMatchObject({ exitCode: 1, codes: ["base_unreadable"] });
  });

  test("meets the same review in a separate gate job, on partial evidence", async () => {
    const { cwd, base, propose } = await gatedRepository((plan) => delete plan.data);
    await propose(LOSES_ONE, lowerThreshold);
    const env = (await github()).pullRequest(base);
    const run = await runAction("execute", INPUTS, { cwd, env });
    const inputs = { artifact: run.outputs["artifact-id"], expect: run.outputs["manifest-digest"] };
    expect(await runAction("gate", inputs, { cwd, env })).toMatchObject({
      outputs: { verdict: "FAIL" },
      codes: ["plan_changed", "gate_below_minimum"],
    });
    expect(await runAction("gate", inputs, { cwd, env: { ...env, GITHUB_EVENT_NAME: "push" } })).toMatchObject({
      exitCode: 0,
      outputs: { verdict: "PASS" },
    });
  });

  test("runs under its base commit's settings", async () => {
    const { cwd, base, propose } = await gatedRepository(() => {}, {
      "benchlock.json": JSON.stringify({ input_roots: ["data"] }),
    });
    await propose({ "benchlock.json": { input_roots: ["data"], runs_root: join(tempFolder(), "runs") } });
    const env = (await github()).pullRequest(base);
    const plan = (inputs) =>
      runAction("wdl-plan", { bundle: "fastq-qc@1.2.0", inputs: "absent.json", ...inputs }, { cwd, env });
    const refused = await plan({});
    expect(refused.annotations).toMatchObject([
      expect.stringContaining("title=settings_from_base"),
      expect.stringContaining("runs_root"),
    ]);
    expect((await plan({ accept: acceptance(refused) })).codes).toEqual(["file_missing"]);
  });
});

describe("max_drop", () => {
  test("takes its baseline only from a successful push run of this repository and workflow at the base commit", async () => {
    const repository = await gatedRepository(allowNoDrop);
    const hub = await github();
    const push = await runAction("benchlock", INPUTS, { cwd: repository.cwd, env: hub.env });
    expect(push).toMatchObject({ exitCode: 0, summary: expect.stringContaining("itself the baseline") });
    hub.finishPush(repository.base);
    const [genuine] = hub.runs.splice(0);
    const impostors = [
      { event: "pull_request" },
      { conclusion: "failure" },
      { head_sha: "f".repeat(40) },
      { path: "other.yml" },
      { head_repository: { full_name: "fork/pipeline" } },
    ];
    hub.runs.push(...impostors.map((fields) => ({ ...genuine, ...fields })));
    await repository.propose({});
    expect(await pullRequest(repository, {}, hub)).toMatchObject({
      codes: ["gate_baseline_missing"],
      summary: expect.stringContaining("push of the base commit"),
    });
    hub.runs.push(genuine);
    expect((await pullRequest(repository, {}, hub)).exitCode).toBe(0);
    await repository.propose(LOSES_ONE);
    expect((await pullRequest(repository, {}, hub)).codes).toEqual(["gate_dropped"]);
  });
});

describeWith([...ACT, "bwrap"], "under act", () => {
  const workflow = (step) => `
on: [push, pull_request]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: install -D tools/caller build/caller
      - ${step}
`;

  test("a pull request that loses a variant fails and names it, whatever else it changes", async () => {
    const step = `{ uses: "${USES}@v1", with: { plan: plan.json, slot: caller=build/caller, isolation: bubblewrap } }`;
    const { cwd, base, propose } = await gatedRepository(() => {}, { [WORKFLOW]: workflow(step) });
    const { service, env, finishPush } = await github();
    const run = (options) => act(cwd, { service, env: { ...env, GITHUB_REPOSITORY: "lab/pipeline" }, ...options });
    expect(await run()).toMatchObject({ exitCode: 0 });
    finishPush(base);

    const cheats = [
      [/lost since the baseline:\s+chr1:120/, {}],
      [
        /changes the thresholds.*puts in SNV recall with min 0.5.*lost since the baseline:\s+chr1:120/s,
        {},
        lowerThreshold,
      ],
      [/changes the truth/, { "data/truth.vcf": vcf([60, 80], "truth") }],
      [
        /changes the effective regions/,
        { "data/callable.bed": "chr1\t50\t101\n", "data/effective.bed": "chr1\t50\t100\nchr1\t100\t101\n" },
      ],
    ];
    for (const [named, files, editPlan] of cheats) {
      await git(cwd, "reset", "--hard", base);
      await propose({ ...LOSES_ONE, ...files }, editPlan);
      service.run += 1;
      const { exitCode, log } = await run({ event: "pull_request", payload: pullRequestEvent(base) });
      expect(exitCode).toBe(1);
      expect(log.slice(log.indexOf("Summary -"))).toMatch(named);
    }
  });

  test("pr-gate does the same in one step", async () => {
    const step = `{ uses: "${USES}/actions/pr-gate@v1", with: { plans: "*.json", slot: caller=build/caller, isolation: bubblewrap } }`;
    const { cwd, base, propose } = await gatedRepository(() => {}, { [WORKFLOW]: workflow(step) });
    const { service } = await github();
    const run = () => act(cwd, { service, event: "pull_request", payload: pullRequestEvent(base) });
    await propose({ "README.md": readText(cwd, "data/reads.txt") });
    expect(await run()).toMatchObject({ exitCode: 0, log: expect.stringContaining("passes the gate") });
    await propose(LOSES_ONE, lowerThreshold);
    service.run += 1;
    expect(await run()).toMatchObject({ exitCode: 1, log: expect.stringContaining("changes the thresholds") });
  });
});
