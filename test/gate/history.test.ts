import { appendFileSync, cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { fileLedger } from "../../src/evidence/ledger/file.ts";
import { appendRuns, MAX_HISTORY_BYTES, readBranch } from "../../src/gate/history/branch.ts";
import { recordOf } from "../../src/gate/history/record.ts";
import { readScoredRun } from "../../src/gate/scored-run.ts";
import { benchlock } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { example, shell } from "../support/docs.ts";
import { reseal } from "../support/evidence.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { RECALL, ran, scored, withhold } from "../support/gate.ts";
import { commitOfDay, keyPair, onSuccessiveDays } from "../support/history.ts";
import { codesFrom, testHost } from "../support/host.ts";
import { vcf } from "../support/plans.ts";
import { every, ranStudy } from "../support/studies.ts";

const history = (dir, input = {}) => call("history", { dirs: [dir].flat(), ...input });
const found = ({ rows }) => rows.find(({ type, stratum }) => type === "snv" && stratum === "all").tp;
const changes = ({ json }) => json.runs.map(({ breaks }) => breaks.flatMap(({ changed }) => changed));
const recordIn = async ({ out }) => recordOf(await readScoredRun(testHost(), out));

describe("history", () => {
  it("gives each run once, oldest first, whatever its folder is called", async () => {
    const folder = onSuccessiveDays([await ran([60]), await ran([60, 80]), await ran([60, 80, 120])]);
    cpSync(join(folder, "run-9999"), join(folder, "copy"), { recursive: true });
    const { json } = await history([folder, join(folder, "run-9998")]);
    expect(json.runs.map((it) => [it.started_at.slice(0, 10), it.commit, found(it)])).toEqual([
      ["2030-01-01", commitOfDay(1), 1],
      ["2030-01-02", commitOfDay(2), 2],
      ["2030-01-03", commitOfDay(3), 3],
    ]);
    expect(json.runs[0].rows).toEqual(readJson(folder, "copy/scores.json").rows);
  });

  it("gives the same runs from other threads, and checks their signatures there", async () => {
    const [key, { cwd, plan }] = [keyPair(), scored([60])];
    for (const [name, sign_key] of [["signed", key.secret], ["unsigned"]])
      await call("execute", { plan, out: join(cwd, "runs", name), isolation: "none", sign_key });
    writeFiles(cwd, { "key.pub": key.public });
    const { json, codes } = await benchlock(["history", "runs", "--key", "key.pub"], { cwd });
    expect([json.runs, codes]).toEqual([(await history(join(cwd, "runs/signed"))).json.runs, ["signature_missing"]]);
  });

  it("writes the page and the JSON, as docs/history.md shows", async () => {
    const cwd = tempFolder();
    onSuccessiveDays([await ran([60]), await ran([60, 80])], join(cwd, "results"));
    const { stdout } = await shell(example("docs/history.md", "sh", "history results"), cwd);
    expect(stdout).toMatch(/2030-01-01.*0\.3333.*2030-01-02.*0\.6667/s);
    expect(readJson(cwd, "trends/history.json").runs.map(found)).toEqual([1, 2]);
    expect(readText(cwd, "trends/history.html")).toContain("The accuracy of 2 runs");
  });

  it("breaks where the truth or the method changed, and not where the calls did", async () => {
    const truth = { "data/truth.vcf": vcf([60, 80], "truth") };
    const binned = (plan) => Object.assign(plan.evaluation, { size_bins: [3] });
    const runs = [await ran([60]), await ran([80]), await ran([80], undefined, truth), await ran([80], binned, truth)];
    expect(changes(await history(onSuccessiveDays(runs)))).toEqual([[], [], ["truth"], ["method"]]);
  });

  it("keeps plans apart", async () => {
    const other = await ran([60], (plan) => Object.assign(plan, { run_id: "other" }), { "data/truth.vcf": vcf([80]) });
    expect(changes(await history(onSuccessiveDays([await ran([60]), other, await ran([80])])))).toEqual([[], [], []]);
  });

  it("breaks a study's pool and the one sample whose truth changed", async () => {
    const runs = [await ranStudy(), await ranStudy(undefined, { "data/b.truth.vcf": vcf(every(202, 3), "truth b") })];
    const { json } = await history(onSuccessiveDays(runs));
    expect(json.runs[1].breaks.map(({ sample, changed }) => [sample, changed]).sort()).toEqual([
      ["B", ["truth of B"]],
      ["all", ["truth of B"]],
    ]);
    expect(new Set(json.runs[0].rows.map(({ sample }) => sample))).toEqual(new Set(["A1", "A2", "B", "all"]));
  });

  it("invents no date for stored evidence, and reads a lockbox's released scores", async () => {
    const stored = ["comparison", "evaluation"].map((it) => join(ROOT, "test/stored/v1", it));
    const { json } = await history([onSuccessiveDays([await ran([60])]), ...stored]);
    expect(json.runs.map(({ started_at }) => started_at)).toEqual([null, null, "2030-01-01T00:00:00.000Z"]);
    expect(json).toMatchObject({ ok: true, warnings: [{ code: "history_undated" }] });
    expect(changes({ json })).toEqual([[], [], []]);
  });

  it.each([
    ["edited scores", (run) => appendFileSync(join(run, "scores.json"), " "), "evidence_changed"],
    ["a lost manifest", (run) => rmSync(join(run, "external-validation.manifest.json")), "manifest_missing"],
  ])("fails on %s, and still gives the other runs", async (_, damage, code) => {
    const folder = onSuccessiveDays([await ran([60]), await ran([60, 80])]);
    expect((await history(folder)).exitCode).toBe(0);
    damage(join(folder, "run-9999"));
    const out = join(tempFolder(), "page");
    const { exitCode, codes, json } = await history(folder, { out });
    expect([exitCode, codes, json.runs.map(found), json.unverified]).toEqual([1, [code], [2], 1]);
    expect(readText(out, "history.html")).toContain("do not verify: 1 folder");
  });

  it("leaves out a failed run with a warning, and fails when nothing is left", async () => {
    const folder = onSuccessiveDays([await ran([60]), await ran([60, 80])]);
    reseal(join(folder, "run-9999"), () => ({ succeeded: false, status: "FAILED" }));
    expect((await history(folder)).json).toMatchObject({ ok: true, warnings: [{ code: "history_unscored" }] });
    expect((await history(join(folder, "run-9999"))).codes).toEqual(["history_empty"]);
  });

  it("refuses what it cannot use", async () => {
    const { out } = await ran([60]);
    const refusals = await Promise.all([
      call("history", {}),
      history(tempFolder()),
      history(out, { out: join(out, "page") }),
      history(out, { stratum: ["nowhere"] }),
      history(out, { repository: "javascript:alert(1)" }),
      history(out, { key: keyPair().public }),
    ]);
    expect(refusals.map(({ codes }) => codes[0])).toEqual([
      "usage",
      "manifest_missing",
      "usage",
      "usage",
      "usage",
      "signature_missing",
    ]);
  });

  it("names no allele of data that is not public, from whole or partial evidence", async () => {
    const run = await ran([60, 80, 95], (plan) => delete plan.data);
    const ALLELE = /chr1|\b[ACGT]\s?(>|&#62;|\t)\s?[ACGT]\b/;
    expect(readText(run.out, "outcomes/mine.alleles.tsv")).toMatch(ALLELE);
    const written = tempFolder();
    await history(run.out, { out: join(written, "whole") });
    await appendRuns(testHost(), fileLedger(join(written, "branch.jsonl")), [await recordIn(run)]);
    withhold(run);
    await history(run.out, { out: join(written, "partial") });
    const files = readdirSync(written, { recursive: true }).filter((it) => it.includes("."));
    expect(files).toHaveLength(5);
    expect(files.filter((it) => ALLELE.test(readText(written, it)))).toEqual([]);
  });
});

describe("a history's lines", () => {
  it("keep the strata that thresholds name, once for each run, however many jobs write at once", async () => {
    const gated = (plan) => plan.gate.thresholds.push({ ...RECALL, type: "indel", stratum: "size:1-5", max_drop: 0 });
    const runs = [await recordIn(await ran([60], gated)), await recordIn(await ran([80]))];
    const store = fileLedger(join(tempFolder(), "history.jsonl"));
    const added = await Promise.all([...runs, ...runs].map((it) => appendRuns(testHost(), store, [it])));
    expect(added.sort()).toEqual([0, 0, 1, 1]);
    const strata = (await readBranch(store)).map(({ record }) => [
      ...new Set(record.scores.rows.map((it) => it.stratum)),
    ]);
    expect(strata.sort()).toEqual([["all"], ["all", "size:1-5"]]);
  });

  it("are refused beyond the limit, and the history stays as it was", async () => {
    const run = await recordIn(await ran([60]));
    const append = async (bytes) => {
      const folder = writeFiles(tempFolder(), { "history.jsonl": "x".repeat(bytes) });
      const codes = await codesFrom(() => appendRuns(testHost(), fileLedger(join(folder, "history.jsonl")), [run]));
      return [codes, readText(folder, "history.jsonl").length > bytes];
    };
    expect(await append(MAX_HISTORY_BYTES - 100)).toEqual([["file_too_large"], false]);
    expect(await append(MAX_HISTORY_BYTES - 10_000)).toEqual([[], true]);
  });
});
