import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { start } from "../support/cli.ts";
import { readJson, readText } from "../support/files.ts";
import { gate, RECALL, ran, scored } from "../support/gate.ts";
import { lockbox } from "../support/lockbox.ts";
import { draftPlan, SEQUENCE, script, vcf } from "../support/plans.ts";

const deletion = (at) => `chr1\t${at}\t.\t${SEQUENCE[at - 1]}\t<DEL>\t.\tPASS\tEND=${at + 10}\n`;
const truthWith = (text) => ({ "data/truth.vcf": text, "data/reads.txt": vcf([60]) });
const DELETIONS = truthWith(vcf([60], "truth") + deletion(100) + deletion(150));
const ALL = { type: "all", metric: "recall", min: 1 };

const gated = (fields) => (plan) => Object.assign(plan, { evaluation: { builtin: "allele-match" }, gate: fields });
const byVcfeval = (fields) => (plan) => {
  plan.evaluation = { ...draftPlan().evaluation, scores: { format: "vcfeval", output: "count" } };
  plan.gate = fields;
};
const SUMMARY = "Threshold True-pos-baseline True-pos-call False-pos False-neg\\nNone 1 1 0 0\\n";
const VCFEVAL = { "tools/evaluator": script(`printf "${SUMMARY}" > "$4.txt"`) };

const plainly = async (edit, files) => (await gate(await ran([60], edit, files))).codes;
async function sealed(edit, files, sealWith) {
  const box = await lockbox({ edit, files, sealWith });
  return (await box.evaluate([await box.freeze()])).codes;
}

describe.each([
  ["the built-in evaluator", (fields, files) => plainly(gated(fields), files)],
  ["a third-party evaluator", (fields, files) => plainly(byVcfeval(fields), { ...files, ...VCFEVAL })],
  ["a lockbox", (fields, files) => sealed(gated(fields), files)],
])("with %s, truth variants that cannot be scored", (_, codes) => {
  it("fail a threshold on all variants, unless the plan leaves them out", async () => {
    expect(await codes({ thresholds: [ALL] }, DELETIONS)).toEqual(["gate_unscorable_truth"]);
    expect(await codes({ thresholds: [ALL], unscorable_truth: "leave_out" }, DELETIONS)).toEqual([]);
    expect(await codes({ thresholds: [ALL] }, truthWith(vcf([60], "truth")))).toEqual([]);
  });
});

describe("what no row counts", () => {
  const snvs = { thresholds: [{ ...RECALL, min: 1 }] };

  it("is beside the verdict in every report, and fails no threshold on SNVs", async () => {
    const run = await ran([60], gated(snvs), truthWith(vcf([10, 60], "truth") + deletion(100) + deletion(150)));
    const out = join(run.cwd, "reports");
    expect((await gate(run, { out })).codes).toEqual([]);
    expect(readJson(out, "verdict.json").left_out).toEqual({ confident_bases: 50, truth_variants: 1 });
    const terminal = await start(["gate", run.out]);
    for (const text of [readText(out, "summary.md"), readText(out, "report.html"), terminal.stdout])
      expect(text).toMatch(/50 confident bases and 1 truth variant.*No row counts 2 truth variants.*Passed checks/s);
    expect(readText(out, "junit.xml")).toMatch(
      /"left_out_confident_bases" value="50".*"left_out_truth_variants" value="1".*"unscorable_truth_variants" value="2"/s,
    );
  });

  it("is shown by score", async () => {
    const { cwd } = scored([60], undefined, DELETIONS);
    const args = ["score", "--truth", "data/truth.vcf", "--query", "data/reads.txt"];
    expect((await start(args, { cwd })).stdout).toContain("No row counts 2 truth variants");
  });
});

describe("max_left_out", () => {
  const TWO_OUTSIDE = truthWith(vcf([10, 20, 60], "truth"));
  const bounded = (max_left_out) => gated({ thresholds: [{ ...RECALL, min: 1 }], max_left_out });

  it.each([
    [{ confident_bases: 50, truth_variants: 2 }, []],
    [{ confident_bases: 49 }, ["gate_left_out"]],
    [{ truth_variants: 1 }, ["gate_left_out"]],
  ])("of %j gives %j, in a lockbox too", async (bound, codes) => {
    expect(await plainly(bounded(bound), TWO_OUTSIDE)).toEqual(codes);
    expect(await sealed(bounded(bound), TWO_OUTSIDE, { min_stratum: 2 })).toEqual(codes);
  });

  it("is held against the most that a count which a lockbox withholds could be", async () => {
    const codes = (truth_variants) => sealed(bounded({ truth_variants }), TWO_OUTSIDE, { min_stratum: 5 });
    expect([await codes(4), await codes(3)]).toEqual([[], ["gate_left_out_unknown"]]);
  });

  it("fails, as does a threshold on all variants, for a truth that only the evaluator can read", async () => {
    const edit = byVcfeval({ thresholds: [ALL], max_left_out: { truth_variants: 9 } });
    expect(await plainly(edit, { ...VCFEVAL, ...truthWith("another format\n") })).toEqual([
      "gate_left_out_unknown",
      "gate_unscorable_truth",
    ]);
    expect(await plainly(edit, { ...VCFEVAL, ...TWO_OUTSIDE })).toEqual([]);
  });
});
