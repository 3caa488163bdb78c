import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { fileLedger } from "../../../src/evidence/ledger/file.ts";
import { readSigningKey } from "../../../src/evidence/signing-keys.ts";
import { appendRuns } from "../../../src/gate/history/branch.ts";
import { ACT, act, git } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { benchlock } from "../../support/cli.ts";
import { example, shell } from "../../support/docs.ts";
import { readText, tempFolder } from "../../support/files.ts";
import { addOrigin, keyPair } from "../../support/history.ts";
import { testHost } from "../../support/host.ts";
import {
  allowNoDrop,
  finding,
  gatedRepository,
  github,
  INPUTS,
  LOSES_ONE,
  pullRequestEvent,
  WORKFLOW,
} from "../../support/pull-requests.ts";
import { describeWith } from "../../support/tools.ts";

const KEY_FILE = ".github/benchlock-history.pub";
const found = ({ rows }) => rows.find(({ type, stratum }) => type === "snv" && stratum === "all").tp;
const history = (cwd, ...args) => benchlock(["history", "--branch", "benchlock-history", ...args], { cwd });

/** A repository with a `max_drop` and a history's key. No run of it is listed, so no artifact can be a baseline. */
async function withHistory() {
  const key = keyPair();
  const repository = await gatedRepository(allowNoDrop, { [KEY_FILE]: key.public });
  const { cwd } = repository;
  const [origin, hub] = [await addOrigin(cwd), await github()];
  /** Executes the plan at the checkout's commit, and gives a way to run the `history` action in that run. */
  async function executed(event = "push", inputs = {}) {
    const env = { ...hub.event(event, {}), GITHUB_SHA: await git(cwd, "rev-parse", "HEAD") };
    const { outputs } = await runAction("execute", { ...INPUTS, ...inputs }, { cwd, env });
    return (given, changed) =>
      runAction(
        "history",
        { artifact: outputs["artifact-name"], "sign-key": key.secret, ...given },
        { cwd, env: { ...env, ...changed } },
      );
  }
  const judge = (base, inputs) => runAction("benchlock", { ...INPUTS, ...inputs }, { cwd, env: hub.pullRequest(base) });
  return { ...repository, key, origin, executed, judge };
}

describe("the history action", () => {
  test("records a push once, and nothing for a pull request's event or another commit", async () => {
    const { cwd, base, origin, executed } = await withHistory();
    const record = await executed();
    for (const GITHUB_EVENT_NAME of ["pull_request", "pull_request_target", "merge_group", "workflow_run"])
      expect((await record({}, { GITHUB_EVENT_NAME })).codes).toEqual(["history_refused"]);
    expect((await record({}, { GITHUB_SHA: "0".repeat(40) })).codes).toEqual(["history_refused"]);
    expect([await origin.branches(), (await history(cwd)).codes]).toEqual(["main", ["history_empty"]]);

    const first = await record();
    expect([first.codes, first.outputs.recorded, (await record()).outputs.recorded]).toEqual([[], "1", "0"]);
    expect(readText(first.outputs.out, "history.html")).toContain(base.slice(0, 7));
    expect((await history(cwd, "--key", KEY_FILE)).json.runs).toMatchObject([{ commit: base, source: "branch" }]);
    expect(await git(cwd, "status", "--porcelain")).toBe("");

    await origin.rewrite((text) => `<<<<<<< HEAD\n${text.replaceAll("\n", "\r\n")}`);
    const { json } = await history(cwd, "--key", KEY_FILE);
    expect(json).toMatchObject({ runs: [{ commit: base }], problems: [{ code: "history_invalid", line: 1 }] });
  });

  test("gives a pull request its baseline, which only the base commit's key can vouch for", async () => {
    const { base, key, origin, propose, executed, judge } = await withHistory();
    await (await executed())();
    await propose({ "notes.txt": "harmless" });
    expect(await judge(base)).toMatchObject({ codes: [], summary: expect.stringContaining("signed record") });
    expect((await judge(base, { "artifact-name": "another-job" })).codes).toEqual(["gate_baseline_missing"]);

    const forger = keyPair();
    const worse = await propose({ ...LOSES_ONE, [KEY_FILE]: forger.public });
    expect((await judge(base)).codes).toEqual(["gate_dropped"]);

    // The worse scores under the base's commit: with the real signature, with none, and signed by the pull request.
    const genuine = JSON.parse(await origin.text());
    await (await executed())({ "sign-key": forger.secret });
    const { scores } = JSON.parse((await origin.text()).split("\n")[1]).run;
    const run = { ...genuine.run, scores };
    const forged = [{ ...genuine, run }, { run }, JSON.parse(await lineSignedBy(forger, run))];
    await origin.rewrite((text) => text + forged.map((it) => `${JSON.stringify(it)}\n`).join(""));
    expect((await judge(base)).codes).toEqual(["gate_dropped"]);
    await origin.rewrite((text) => text.slice(text.indexOf("\n") + 1));
    expect(await judge(base)).toMatchObject({
      codes: ["gate_baseline_missing"],
      summary: expect.stringContaining("vouches for"),
    });

    // The same scores do pass once the real key has signed them, and only for their own commit.
    const signed = await lineSignedBy(key, {
      ...run,
      provenance: { ...run.provenance, commit: worse, ci_run: `https://example.org/${base}` },
    });
    await origin.rewrite(() => signed);
    expect((await judge(base)).codes).toEqual(["gate_baseline_missing"]);
    const control = await lineSignedBy(key, run);
    await origin.rewrite(() => control);
    expect((await judge(base)).codes).toEqual([]);
  });
});

async function lineSignedBy({ secret }, run) {
  const file = join(tempFolder(), "history.jsonl");
  await appendRuns(testHost(), fileLedger(file), [run], readSigningKey(secret));
  return readText(file);
}

describeWith([...ACT, "bwrap", "openssl"], "docs/history.md, under act", () => {
  test("five pushes give five points, and the last is a pull request's baseline with no artifact", async () => {
    const workflow = parse(example("docs/history.md", "yaml", "actions/history"));
    Object.assign(workflow.jobs.gate.steps.at(-1).with, {
      plan: "plan.json",
      slot: "caller=tools/caller",
      isolation: "bubblewrap",
    });
    const { cwd, propose } = await gatedRepository(allowNoDrop, { [WORKFLOW]: stringify(workflow) });
    const HOME = tempFolder();
    await shell(example("docs/history.md", "sh", "openssl genpkey"), cwd, { HOME });
    await addOrigin(cwd);
    const { service, env } = await github();
    const secrets = { BENCHLOCK_HISTORY_KEY: readText(HOME, "history.pem") };
    const run = (options) => {
      service.run += 1;
      return act(cwd, { service, secrets, env: { ...env, GITHUB_REPOSITORY: "lab/pipeline" }, ...options });
    };
    const commits = [];
    for (const positions of [[60], [60, 80], [60], [80, 120], [60, 80, 120]]) {
      commits.push(await propose({ "tools/caller": finding(...positions) }));
      const { exitCode, log } = await run();
      expect(exitCode, log).toBe(0);
    }
    const { stdout } = await shell(`${example("docs/history.md", "sh", "history --branch").trim()} --json`, cwd);
    const { runs } = JSON.parse(stdout);
    expect([runs.map(({ commit }) => commit), runs.map(found)]).toEqual([commits, [1, 2, 1, 2, 3]]);
    await shell(example("docs/history.md", "sh", "--history-branch"), cwd, { BENCHLOCK_MINIWDL: "/nonexistent" });
    expect(readText(cwd, "site/accuracy.html")).toContain("5 runs");
    await git(cwd, "clean", "-fd");

    service.artifacts.length = 0;
    const request = { event: "pull_request", payload: pullRequestEvent(commits[4]), secrets: {} };
    await propose({ "notes.txt": "harmless" });
    expect(await run(request)).toMatchObject({ exitCode: 0, log: expect.stringContaining("signed record") });
    await propose(LOSES_ONE);
    expect(await run(request)).toMatchObject({ exitCode: 1, log: expect.stringContaining("1.0000 → 0.6667") });
    expect((await history(cwd)).json.runs).toHaveLength(5);
  }, 600_000);
});
