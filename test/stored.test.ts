import { chmodSync, cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { digestOf } from "../src/core/digest.ts";
import { listFolder } from "../src/core/tree.ts";
import { fileLedger } from "../src/evidence/ledger/file.ts";
import { readSources } from "../src/evidence/reuse-source.ts";
import { readVerifyingKey } from "../src/evidence/signing-keys.ts";
import { readBranch } from "../src/gate/history/branch.ts";
import { budgetOf, parseLedger } from "../src/lockbox/ledger/entries.ts";
import { runPlanSchema } from "../src/wdl/runs/plan-schema.ts";
import { benchlock, succeed } from "./support/cli.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "./support/files.ts";
import { testHost } from "./support/host.ts";
import { newKey } from "./support/lockbox.ts";
import { describeWith } from "./support/tools.ts";

/** A copy of the samples. Git keeps no modes, so the private folders get theirs here. */
function stored() {
  const cwd = tempFolder({ "benchlock.json": { store_root: "store", runs_root: "runs" } });
  cpSync(join(ROOT, "test/stored/v1"), cwd, { recursive: true });
  for (const folder of ["store", "runs"]) chmodSync(join(cwd, folder), 0o700);
  return { cwd, open: (...args) => succeed(args, { cwd }) };
}

const PLAN = "sha256:12063ebb821bf5919f68bf1e9476db4be1b59a7bed67522ceecea6b3a087ce33";
const SEALED_PLAN = "sha256:7d6ca2cf806e9c2483c0c99e4e46433d4f6d5d0d45d80fc45970da41282c2505";
const BUNDLE = "sha256:f9b7da4aa3bd8dd89acb7dbfaf7e1ddee316a526e50181d6ad713087718ef00e";
const RUN = "20270104-112438-cb6a04b8";
const DRAFT = {
  draft_id: "draft-c6897a0b7e4c45f968b3",
  revision: 3,
  content_digest: "sha256:2920372bab9938dcb29d3cc2e2fbcbbe834704f312cd834a2a3bac77a59acf9d",
};
const SNVS = expect.objectContaining({ type: "snv", stratum: "all", tp: 2, fn: 1, fp: 0 });

describe("in version 1", () => {
  test("a plan keeps its digest, runs, and takes stored evidence as its baseline", async () => {
    const { open } = stored();
    await open("execute", "plan/plan.json", "--out", "out", "--isolation", "none");
    const gated = await open("gate", "out", "--baseline", "comparison");
    expect(gated).toMatchObject({ verdict: "PASS", plan_digest: PLAN });
    expect(gated.rows).toContainEqual(SNVS);
  });

  test("a comparison's evidence is verified, and gated on its scores", async () => {
    const { open } = stored();
    expect(await open("verify", "comparison", "--whole")).toMatchObject({
      plan_digest: PLAN,
      manifest_digest: "sha256:be61e7af272990df9e702f65325f95a4276a5b2c4212d02a2b26e592bbcfcf4d",
    });
    const gated = await open("gate", "comparison");
    expect(gated).toMatchObject({ verdict: "PASS", changes: [{ missed: { alleles: ["chr1:120 C>A"] } }] });
    expect(gated.rows).toContainEqual(SNVS);
  });

  test("a history's line is read, and its signature holds", async () => {
    const { cwd } = stored();
    const key = readVerifyingKey(join(cwd, "history/history.pub"));
    const [{ record }] = await readBranch(fileLedger(join(cwd, "history/history.jsonl")), key);
    expect(record).toMatchObject({ plan_digest: PLAN, provenance: { started_at: expect.stringMatching(/^2027-/) } });
    expect(record.scores.rows).toContainEqual(SNVS);
  });

  test("a sealed plan is frozen, and its stored part is verified", async () => {
    const { open } = stored();
    await open("freeze", "lockbox/plan.json", "--out", "frozen", "--isolation", "none");
    for (const part of ["frozen", "lockbox/frozen"]) {
      expect(await open("verify", part)).toMatchObject({ kind: "freeze", plan_digest: SEALED_PLAN });
    }
  });

  test("a ledger keeps its budget and its opening when the truth is sealed again", async () => {
    const { cwd, open } = stored();
    const { recipient } = await newKey();
    const ledger = "lockbox/ledger.jsonl";
    const sealed = await open(
      "seal",
      "plan/plan.json",
      "--recipient",
      recipient,
      "--ledger",
      ledger,
      "--max-openings",
      "9",
    );
    expect(sealed).toMatchObject({ max_openings: 3 });
    expect(parseLedger(readText(cwd, ledger)).slice(0, 3)).toMatchObject([
      { kind: "budget", max_openings: 3 },
      { kind: "opening", plan_digest: SEALED_PLAN },
      { kind: "result" },
    ]);
  });

  describe("a sealed truth", () => {
    const EVALUATE = ["evaluate", "evaluation/plan.json", "--frozen", "evaluation/frozen", "--out", "out"];
    const LEDGER = "evaluation/ledger.jsonl";
    const KEYED = [...EVALUATE, "--identity", "evaluation/test-identity.txt", "--ledger", LEDGER];

    test("is decrypted, and scores its stored part", async () => {
      const { cwd, open } = stored();
      const [budget] = readText(cwd, LEDGER).split("\n");
      writeFiles(cwd, { [LEDGER]: budget });
      const evaluated = await open(...KEYED);
      expect(evaluated).toMatchObject({ ledger: { reused: false, openings: 1 }, gate: { verdict: "PASS" } });
      expect(evaluated.rows).toContainEqual(SNVS);
    });

    test("is evaluated again on the ledger of its first evaluation, with that as its baseline", async () => {
      const { cwd, open } = stored();
      const before = readText(cwd, LEDGER);
      expect((await open(...KEYED, "--baseline", "evaluation/result")).rows).toContainEqual(SNVS);
      expect(readText(cwd, LEDGER).slice(0, before.length)).toBe(before);
    });

    test("has an evaluation whose evidence is verified, is gated, and names its ledger's head", async () => {
      const { cwd, open } = stored();
      expect(await open("verify", "evaluation/result", "--whole")).toMatchObject({
        kind: "lockbox",
        manifest_digest: "sha256:a5ffd2ade90072e67b0014e463f33d002a2deac3b381295f67c0c3e00a1f295d",
      });
      expect((await open("gate", "evaluation/result")).rows).toContainEqual(SNVS);
      const { ledger } = readJson(cwd, "evaluation/result/manifest.json");
      expect(parseLedger(readText(cwd, LEDGER)).at(-1)).toMatchObject({ digest: ledger.head, opening: ledger.opening });
    });
  });

  test("a signature of the manifest alone holds until a score changes", async () => {
    const { cwd, open } = stored();
    const verify = ["verify", "signed/evidence", "--key", "signed/sign.pub"];
    expect(await open(...verify)).toMatchObject({ status: "VERIFIED", signature: "verified" });
    const scores = "signed/evidence/scores.json";
    writeFiles(cwd, { [scores]: readText(cwd, scores).replace('"fn": 1', '"fn": 0') });
    expect((await benchlock(verify, { cwd })).codes).toEqual(["evidence_changed"]);
  });

  test("a fixture's pins hold until its data changes", async () => {
    const { cwd, open } = stored();
    expect(await open("pin", "fixture", "--check")).toMatchObject({ changed: [] });
    writeFiles(cwd, { "fixture/three.txt": "other\n" });
    expect((await benchlock(["pin", "fixture", "--check"], { cwd })).json.ok).toBe(false);
  });

  test("a bundle keeps its digest", async () => {
    expect(await stored().open("bundle", "show", "./bundle")).toMatchObject({ name: "demo@1.0.0", digest: BUNDLE });
  });

  test("a WDL run shows its result, and its evidence is verified", async () => {
    const { open } = stored();
    const run = await open("runs", "show", RUN, "--owner", "lab");
    expect(run).toMatchObject({
      status: "succeeded",
      tasks: [{ call: "step", state: "done" }],
      bundle_digest: BUNDLE,
      result: { artifacts: [{ output: "copy", files: [{ path: "outputs/copy/copy", size: 6 }] }] },
    });
    expect(await open("verify", run.out, "--expect", run.manifest_digest)).toMatchObject({ whole: true });
  });

  test("a store shows its draft, and the mission that repaired it", async () => {
    const { open } = stored();
    expect(await open("draft", "show", DRAFT.draft_id, "--owner", "lab")).toMatchObject({
      ...DRAFT,
      name: "count_lines",
    });
    expect(await open("mission", "show", "mission-affbb55f366962753ab8", "--owner", "lab")).toMatchObject({
      status: "ready_for_isolated_test",
      draft: DRAFT,
      used: { actions: 6, failures: 2 },
    });
  });
});

describeWith(["miniwdl", "bwrap"], "stored tests", () => {
  const tested = (folder) => {
    const cwd = join(ROOT, "test/stored");
    return succeed(["wdl", "test", folder, "--yes", "--isolation", "bubblewrap"], { cwd });
  };

  test("a fixture passes, and keeps its digest", async () => {
    const fixture_digest = "sha256:12059fb03ccbc27b8211ac95bd75eefe3344cda7bdee851a60dac738d1344354";
    expect((await tested("v1/fixture")).cases).toMatchObject([{ name: "lines", status: "passed", fixture_digest }]);
  });

  test("a suite passes with its lock file", async () => {
    expect(await tested("v2/suite")).toMatchObject({ passed: 2 });
  });
});

describe("in version 2", () => {
  test("a study's scores are gated, and are the baseline of a new run of its plan", async () => {
    const [study, cwd] = [join(ROOT, "test/stored/v2/study"), tempFolder()];
    expect(await succeed(["gate", "evidence"], { cwd: study })).toMatchObject({
      verdict: "PASS",
      plan_digest: "sha256:7f99c2743e3a8a5f51364d3cfcbec57dd7ce546979b74154669c037b7a3bcc63",
      rows: expect.arrayContaining([expect.objectContaining({ sample: "all", type: "snv", tp: 5, fn: 1 })]),
      agreement: expect.arrayContaining([expect.objectContaining({ type: "snv", shared: 2, only_first: 1 })]),
    });
    await succeed(["execute", join(study, "plan.json"), "--out", "out"], { cwd });
    const { changes } = await succeed(["gate", "out", "--baseline", join(study, "evidence")], { cwd });
    expect(changes).toMatchObject(["A1", "A2"].map((sample) => ({ sample, lost: { count: 0 } })));
  });

  test("a signature has the manifest and the checksums as its subjects", async () => {
    const cwd = join(ROOT, "test/stored/v2/signed");
    expect(await succeed(["verify", "evidence", "--key", "sign.pub"], { cwd })).toMatchObject({
      signature: "verified",
    });
    expect(JSON.parse(atob(readJson(cwd, "evidence/manifest.dsse.json").payload)).subject).toHaveLength(2);
  });

  test("a ledger counts an opening that was resumed, and then failed, once", () => {
    const entries = parseLedger(readText(ROOT, "test/stored/v2/ledger.jsonl"));
    expect(entries.map(({ kind }) => kind)).toEqual(["budget", "opening", "resumption", "failure"]);
    expect(budgetOf(entries, entries[0].truth)).toEqual({ max_openings: 3, openings: 1 });
  });

  test("a ledger counts a repeated question as no opening", () => {
    const entries = parseLedger(readText(ROOT, "test/stored/v2/repeated.jsonl"));
    expect(entries.map(({ kind }) => kind)).toEqual(["budget", "opening", "result", "opening", "result", "repeat"]);
    expect(budgetOf(entries, entries[0].truth).openings).toBe(2);
  });

  test("a signed verdict is verified, and its run's dated evidence is a baseline", async () => {
    const cwd = join(ROOT, "test/stored/v2/verdict");
    expect(await succeed(["verify", "reports", "--key", "sign.pub"], { cwd })).toMatchObject({ signature: "verified" });
    expect(await succeed(["gate", "evidence", "--baseline", "evidence"], { cwd })).toMatchObject({
      baseline_provenance: { started_at: expect.stringMatching(/^2027-/) },
      changes: [{ lost: { count: 0 }, missed: { count: 1 } }],
    });
  });

  test("a store shows a mission that tested its draft", async () => {
    const cwd = tempFolder();
    cpSync(join(ROOT, "test/stored/v2/store"), join(cwd, "store"), { recursive: true });
    chmodSync(join(cwd, "store"), 0o700);
    const args = ["mission", "show", "mission-c08bcef2189794a09381", "--store", "store", "--owner", "lab"];
    const mission = await succeed(args, { cwd });
    expect(mission).toMatchObject({ status: "passed_tests", success: true, used: { tests: 2, failures: 1 } });
    expect(digestOf(mission.plan)).toBe(mission.plan_digest);
  });

  test("a run shows its tasks, and lists each that finished with its files", async () => {
    const cwd = tempFolder({ "benchlock.json": { runs_root: "runs" } });
    cpSync(join(ROOT, "test/stored/v2/runs"), join(cwd, "runs"), { recursive: true });
    chmodSync(join(cwd, "runs"), 0o700);
    const { out, tasks } = await succeed(["runs", "show", listFolder(join(cwd, "runs"))[0], "--owner", "lab"], { cwd });
    expect(tasks).toMatchObject([
      { call: "merge", state: "done" },
      { call: "stamp-0", state: "done" },
    ]);
    const { sources, warnings } = await readSources(testHost(), [resolve(cwd, out)]);
    expect([warnings, sources[0].steps.map(({ files }) => files.at(-1).path)]).toEqual([
      [],
      ["tasks/stamp-0/work/part.txt", "outputs/all/all.txt"],
    ]);
  });

  test("a WDL run's plan lists its maps, and its evidence is verified", async () => {
    const evidence = join(ROOT, "test/stored/v2/wdl-run");
    expect(await succeed(["verify", evidence, "--whole"], {})).toMatchObject({
      plan_digest: "sha256:6a8067975f456da2e1bb6b762a38e698c8f7c1b1f270ce0aafa9d1a7a778542e",
    });
    expect(runPlanSchema.parse(readJson(evidence, "plan.json")).inputs).toEqual({
      sizes: [
        ["chrX", 1],
        ["10", 2],
        ["2", 3],
      ],
    });
  });
});
