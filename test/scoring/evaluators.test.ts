import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { judge } from "../../src/gate/judge.ts";
import { readEvaluatorOutput } from "../../src/scoring/evaluators/read.ts";
import { findRow } from "../../src/scoring/rows.ts";
import { readText, tempFolder } from "../support/files.ts";
import { codesFrom, problemsFrom } from "../support/host.ts";
import { CONFORMANCE_DATA, describeWith } from "../support/tools.ts";

const read = (format, text) => readEvaluatorOutput(format, join(tempFolder({ table: text }), "table"), "q");
const HAPPY =
  "QUERY.UNK,Filter,Type,TRUTH.FN,TRUTH.TP,QUERY.FP,QUERY.TOTAL,METRIC.Recall\n5,PASS,SNP,2,8,1,15,\n0,ALL,SNP,0,10,9,19,1\n";

describe("an evaluator's table", () => {
  it("is read by column name, and hap.py's precision by its calls", () => {
    expect(read("hap.py", HAPPY)[0]).toMatchObject({ type: "snv", tp: 8, query_tp: 9, recall: 0.8, precision: 0.9 });
    expect(read("hap.py", `\ufeff${HAPPY.replaceAll("\n", "\r\n")}`)).toEqual(read("hap.py", HAPPY));
  });

  it("gives vcfeval's None row, not the tuned one", () => {
    const text =
      "Threshold True-pos-baseline True-pos-call False-pos False-neg\n---\n  9.0   5 5 0 5\n None  8  6 2 2\n";
    expect(read("vcfeval", text)).toMatchObject([{ type: "all", recall: 0.8, precision: 0.75 }]);
  });

  it("has no row for a type that som.py leaves out", () => {
    expect(read("som.py", ",type,tp,fp,fn\n0,indels,1,2,3\n").map(({ type }) => type)).toEqual(["indel"]);
  });

  it.each([
    ["another format", "som.py", HAPPY],
    ["an empty file", "vcfeval", ""],
    ["an empty count", "hap.py", HAPPY.replace(",2,8,", ",,8,")],
    ["a cut line", "hap.py", HAPPY.slice(0, -8)],
    ["a type that the total would lack", "hap.py", HAPPY.replace("SNP", "MNP")],
    ["a repeated row", "hap.py", HAPPY.replace("ALL", "PASS")],
    ["no None row", "vcfeval", "Threshold True-pos-baseline True-pos-call False-pos False-neg\n9.0 5 5 0 5\n"],
  ])("is refused for %s", async (_, format, text) => {
    expect(await codesFrom(() => read(format, text))).toEqual(["evaluator_output_invalid"]);
  });

  it.each([
    ["32.0 MiB", () => "x".repeat(2 ** 25 + 1), "file_too_large"],
    ["64.0 KiB", () => ",".repeat(2 ** 25), "evaluator_output_invalid"],
    ["100,000 rows", () => "x\n".repeat(2 ** 24), "evaluator_output_invalid"],
  ])("is refused beyond %s", async (limit, text, code) => {
    expect(await problemsFrom(() => read("hap.py", text()))).toMatchObject([
      { code, message: expect.stringContaining(limit) },
    ]);
  });
});

describeWith([{ "the conformance data": CONFORMANCE_DATA }], "published evaluator outputs", () => {
  const path = (name) => join(CONFORMANCE_DATA, "evaluator-outputs", name);
  const table = (name) => parse(readText(path(name)), { columns: true });

  it.each(["happy.summary.csv", "happy.extended.csv"])("give the figures in %s", (name) => {
    const rows = readEvaluatorOutput("hap.py", path(name), "q");
    const lines = table(name).filter(({ Filter, Subtype = "*" }) => Filter === "PASS" && Subtype === "*");
    expect(lines.length).toBeGreaterThan(1);
    for (const { Type, Subset = "*", ...line } of lines) {
      const row = findRow(rows, {
        callset: "q",
        type: Type === "SNP" ? "snv" : "indel",
        stratum: Subset.replace("*", "all"),
      });
      expect([row.recall, row.precision, row.f1]).toEqual(
        ["Recall", "Precision", "F1_Score"].map((it) => expect.closeTo(Number(line[`METRIC.${it}`]), 5)),
      );
    }
  });

  it("put hap.py's insertions, deletions and complex indels into size bins", () => {
    const rows = readEvaluatorOutput("hap.py", path("happy.extended.csv"), "q");
    expect(findRow(rows, { callset: "q", type: "indel", stratum: "size:16+" })).toMatchObject({
      tp: 62,
      fn: 132,
      fp: 10,
    });
  });

  it.each(["sompy.snvs.stats.csv", "sompy.snvs_af.stats.csv"])("give the figures and intervals in %s", (name) => {
    const figures = readEvaluatorOutput("som.py", path(name), "q").map((row) =>
      ["recall", "precision"].flatMap((it) => [row[it], row[`${it}_low`], row[`${it}_high`]]),
    );
    const published = table(name).map((line) =>
      ["recall", "precision"].flatMap((it) =>
        [it, `${it}_lower`, `${it}_upper`].map((column) => expect.closeTo(Number(line[column]), 9)),
      ),
    );
    expect(figures).toEqual(published);
  });

  it.each([
    ["vcfeval.summary.txt", []],
    ["vcfeval.nan.summary.txt", ["gate_no_calls"]],
    ["vcfeval.empty.summary.txt", ["gate_no_truth"]],
  ])("hold %s to the laxest gate", (name, codes) => {
    const scores = {
      basis: {},
      truth: { unscorable: 0 },
      callsets: [{ callset: "q" }],
      rows: readEvaluatorOutput("vcfeval", path(name), "q"),
    };
    const checks = judge(
      { samples: [{ basis: {} }], callsets: [], thresholds: [{ type: "all", metric: "recall", min: 0 }] },
      scores,
    );
    expect(checks.flatMap(({ cause }) => cause?.code ?? [])).toEqual(codes);
  });
});
