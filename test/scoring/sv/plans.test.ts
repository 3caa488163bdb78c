import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { call } from "../../support/commands.ts";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { lockbox, mustCall } from "../../support/lockbox.ts";
import { project } from "../../support/plans.ts";
import { vcfOf } from "../../support/scoring.ts";
import { breakend, GENOME, REFERENCE, symbolic } from "../../support/svs.ts";

const many = (count, record) => Array.from({ length: count }, (_, index) => record(1000 + 700 * index));
const DELETIONS = many(24, (at) => symbolic("DEL", at, 100));
const recall = (min, more) => ({ type: "sv", metric: "recall", min, ...more });
const WHOLE = `c\t0\t${GENOME.length}\n`;

/** What `project` and `lockbox` take. The caller copies its reads, which are `calls`. */
function svPlan({ truth = DELETIONS, calls = truth, required, strata = {}, evaluation, gate, files }) {
  const beds = Object.keys(strata);
  return {
    edit(plan) {
      plan.reference_contigs = { c: GENOME.length };
      for (const name of beds) plan.inputs[name] = { path: `data/${name}.bed` };
      if (required) plan.inputs.required = { path: "data/required.vcf" };
      if (gate?.baseline) plan.inputs.baseline = { path: "data/baseline.json" };
      plan.evaluation = { builtin: "sv-match", strata: Object.fromEntries(beds.map((it) => [it, it])), ...evaluation };
      plan.gate = { thresholds: [recall(0.9)], must_detect: required && "required", ...gate };
    },
    files: {
      ...Object.fromEntries(beds.map((name) => [`data/${name}.bed`, strata[name]])),
      ...Object.fromEntries(["confident", "callable", "effective"].map((name) => [`data/${name}.bed`, WHOLE])),
      "data/ref.fa": REFERENCE,
      "data/truth.vcf": vcfOf(truth, [], ["##source=truth"]),
      "data/reads.txt": vcfOf(calls),
      "data/required.vcf": vcfOf(required ?? [], [], ["##source=list"]),
      ...files,
    },
  };
}

async function gated(options) {
  const { edit, files } = svPlan(options);
  const { plan, out } = project(edit, files);
  await mustCall("execute", { plan, out, isolation: "none" });
  return { ...(await call("gate", { dir: out })), out };
}

describe("a plan with sv-match", () => {
  const UNSCORABLE = [...DELETIONS, "c 500 N <CNV> PASS SVLEN=100"];
  const LARGE = symbolic("INV", 2000, 9000);

  it.each([
    ["a recall below its minimum", { calls: DELETIONS.slice(3) }, { calls: DELETIONS.slice(2) }, "gate_below_minimum"],
    [
      "a threshold on one type",
      { truth: [...DELETIONS, LARGE], calls: DELETIONS, gate: { thresholds: [recall(1, { stratum: "svtype:INV" })] } },
      { truth: [...DELETIONS, LARGE], gate: { thresholds: [recall(1, { stratum: "svtype:INV" })] } },
      "gate_below_minimum",
    ],
    [
      "a truth that cannot all be scored",
      { truth: UNSCORABLE },
      { truth: UNSCORABLE, gate: { unscorable_truth: "leave_out" } },
      "gate_unscorable_truth",
    ],
    [
      "a listed SV that is missed, even above the size limit",
      { required: [LARGE], evaluation: { sizemax: 1000 } },
      { required: [LARGE], evaluation: { sizemax: 1000 }, calls: [...DELETIONS, symbolic("INV", 2010, 8900)] },
      "gate_not_detected",
    ],
    [
      "a listed variant that is too small to be matched as an SV",
      { required: [symbolic("DEL", 1000, 49)], calls: [...DELETIONS, symbolic("DEL", 1000, 49)] },
      { required: [breakend(1000, "N[c:1101["), breakend(1101, "]c:1000]N")] },
      "gate_not_detected",
    ],
  ])("fails the gate on %s", async (_, fault, control, code) => {
    expect((await gated(fault)).codes).toEqual([code]);
    expect((await gated(control)).json.verdict).toBe("PASS");
  });

  it("reports each type and size, and what the size limits set aside", async () => {
    const { out } = await gated({ truth: [...DELETIONS, LARGE], evaluation: { sizemax: 1000 } });
    await mustCall("gate", { dir: out, out: `${out}-report` });
    const page = readText(`${out}-report`, "report.html");
    for (const text of ["svtype:DEL", "SV 100-299 bp", "of the truth below the size limits, or 1 above them"])
      expect(page).toContain(text);
  });

  it("holds a run to its baseline", async () => {
    const files = { "data/baseline.json": readText(join((await gated({})).out, "scores.json")) };
    const gate = { baseline: "baseline", thresholds: [{ type: "sv", metric: "recall", max_drop: 0.05 }] };
    expect((await gated({ files, gate, calls: DELETIONS.slice(2) })).codes).toEqual(["gate_dropped"]);
    expect((await gated({ files, gate, calls: DELETIONS.slice(1) })).json.verdict).toBe("PASS");
  });

  it("is told of options and thresholds that belong to another matcher", async () => {
    const validated = (options) => {
      const { edit, files } = svPlan(options);
      return call("validate", { plan: [project(edit, files).plan] });
    };
    expect((await validated({ evaluation: { builtin: "allele-match", refdist: 9 } })).codes).toEqual(["gate_form"]);
    const warnings = async (type) =>
      (await validated({ evaluation: { refdist: 9 }, gate: { thresholds: [recall(1, { type })] } })).json.warnings;
    expect(await warnings("snv")).toMatchObject([{ code: "gate_cannot_pass" }]);
    expect([await warnings("sv"), await warnings("all")]).toEqual([undefined, undefined]);
  });
});

describe("a lockbox with sv-match", () => {
  async function released(options) {
    const box = await lockbox(svPlan(options));
    const { json, out } = await box.evaluate([await box.freeze()]);
    return { strata: json.rows.map(({ stratum }) => stratum), truth: readJson(out, "scores.json").truth };
  }

  it("withholds a type with few variants, and whatever would give it back by subtraction", async () => {
    const insertions = many(12, (at) => symbolic("INS", at + 300, 400));
    const breakends = many(11, (at) => breakend(at + 500, "N[d:9["));
    const truth = [...DELETIONS, ...insertions, ...breakends, symbolic("DEL", 100, 10)];
    expect(await released({ truth })).toEqual({
      strata: ["all", "all", "svtype:DEL", "svtype:INS", "svtype:BND", "size:100-299", "size:300-999"],
      truth: { unscorable: 0, beyond_size_limits: { too_small: 1, too_large: 0 } },
    });
    // The total, less the breakends and the other sizes, would be the one long deletion.
    const { strata } = await released({ truth: [...truth, symbolic("DEL", 2000, 5000)] });
    const shown = ["svtype:BND", "size:100-299", "size:300-999"].filter((it) => strata.includes(it));
    expect([shown.length < 3, strata.includes("size:1000-9999")]).toEqual([true, false]);
  });

  it("places an SV in the stratifications that its span overlaps", async () => {
    const inner = (sites) => sites.map((at) => `c\t${at + 50}\t${at + 60}\n`).join("");
    const sites = many(24, (at) => at);
    const shown = async (second) => {
      const { strata } = await released({ strata: { first: inner(sites.slice(0, 12)), second: inner(second) } });
      return strata.filter((it) => ["first", "second"].includes(it)).length;
    };
    expect([await shown(sites.slice(12)), await shown(sites.slice(0, 13))]).toEqual([2, 1]);
  });

  it("reuses an answer for the same SVs in another order, and not for one with another end", async () => {
    const calls = [...DELETIONS, symbolic("DEL", 1000, 900)];
    const box = await lockbox(svPlan({ calls }));
    const evaluate = async (records) => {
      writeFiles(box.cwd, { "data/reads.txt": vcfOf(records) });
      await mustCall("pin", { file: box.plan, update: true, isolation: "none" });
      await box.evaluate([await box.freeze()]);
      return box.openings();
    };
    const changed = [...DELETIONS, symbolic("DEL", 1000, 901)];
    expect([await evaluate(calls), await evaluate(calls.toReversed()), await evaluate(changed)]).toEqual([1, 1, 2]);
  });
});
