import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { call } from "../support/commands.ts";
import { ROOT, readText, tempFolder } from "../support/files.ts";
import { gate, RECALL, ran, withhold } from "../support/gate.ts";
import { SEQUENCE, vcf } from "../support/plans.ts";
import { ranStudy } from "../support/studies.ts";

const thresholds =
  (...list) =>
  (plan) =>
    Object.assign(plan.gate, { thresholds: list });
const insertion = (at) => `chr1\t${at}\t.\t${SEQUENCE[at - 1]}\t${SEQUENCE[at - 1]}TTTTTTTA\t.\tPASS\t.\n`;

async function reported(run, input = {}) {
  const out = join(tempFolder(), "reports");
  const { output, codes } = await gate(run, { ...input, out });
  const has = (name) => existsSync(join(out, name));
  const lines = has("changes.tsv") ? readText(out, "changes.tsv").trimEnd().split("\n") : undefined;
  return {
    ...output,
    codes,
    out,
    lines: lines?.map((it) => it.replaceAll("\t", " ")),
    page: readText(out, "report.html"),
  };
}

describe("changes.tsv", () => {
  it("has a line for each variant lost, gained, newly false and no longer false, with its reason", async () => {
    const calls = vcf([60, 120, 160, 190]).replace("PASS", "LowQual");
    const [before, run] = [await ran([60, 80, 150, 190]), await ran([], undefined, { "data/reads.txt": calls })];
    const { lines, changes } = await reported(run, { baseline: before.out });
    expect(lines).toEqual(
      [
        "#CHROM POS REF ALT CHANGE SAMPLE CALLSET TYPE REASON TRUTH_GT QUERY_GT QUAL DP STRATA",
        "chr1 60 C A lost . mine snv filtered:LowQual . . . . .",
        "chr1 80 T A lost . mine snv absent . . . . .",
        "chr1 160 G A newly_false . mine snv absent . . . . .",
        "chr1 120 C A gained . mine snv wrong_allele . . . . .",
        "chr1 150 G A no_longer_false . mine snv wrong_allele . . . . .",
      ].map((line) =>
        line.replace(/^chr1 (\d+) \w/, (_, at) => `chr1 ${at} ${SEQUENCE[at - 1]}`).replace(" A A ", " A G "),
      ),
    );
    expect(changes).toMatchObject([
      { newly_false: { count: 1 }, no_longer_false: { count: 1 }, false_calls: { count: 2 } },
    ]);
  });

  it("has only its header when nothing changed, and the page says zero", async () => {
    const run = await ran([60, 80]);
    const { lines, page } = await reported(run, { baseline: run.out });
    expect(lines).toHaveLength(1);
    expect(page).toContain("0 lost, 0 newly false, 0 gained, 0 no longer false");
  });

  it("holds no formula that a caller wrote", async () => {
    const calls = vcf([60, 80, 160]).replace(/\.\tPASS\t\.\n$/, "-3\tPASS\tDP==1+1\n");
    const run = await ran([], undefined, { "data/reads.txt": calls });
    const { lines } = await reported(run, { baseline: (await ran([60, 80])).out });
    expect(lines[1]).toMatch(/ -3 '=1\+1 \.$/);
  });

  it("takes a table of five columns as its baseline", async () => {
    const cwd = tempFolder();
    cpSync(join(ROOT, "test/stored/v1"), cwd, { recursive: true });
    const stored = { out: join(cwd, "comparison") };
    const plan = JSON.parse(readText(cwd, "plan/plan.json"));
    const files = Object.fromEntries(Object.values(plan.inputs).map(({ path }) => [path, readText(cwd, "plan", path)]));
    const callset = plan.inputs[plan.comparators[0].callset_input];
    callset.sha256 = undefined;
    const folder = tempFolder({ ...files, [callset.path]: vcf([60, 120]), "plan.json": plan });
    await call("pin", { file: [join(folder, "plan.json")] });
    const run = { out: join(folder, "out") };
    expect((await call("execute", { plan: join(folder, "plan.json"), ...run })).codes).toEqual([]);
    expect((await reported(run, { baseline: stored.out })).lines.slice(1)).toEqual([
      "chr1 80 T A lost . calls snv absent . . . . .",
      "chr1 120 C A gained . calls snv . . . . . .",
    ]);
    expect((await reported(stored, { baseline: run.out })).lines[1]).toBe("chr1 120 C A lost . calls snv . . . . . .");
  });

  it("is not written, and no file has an allele, unless the data is public or naming is asked for", async () => {
    const restricted = (plan) => Object.assign(plan, { data: undefined });
    const [before, run] = [await ran([60, 80, 150], restricted), await ran([120, 160], restricted)];
    const hidden = await reported(run, { baseline: before.out });
    expect(hidden.page).toContain("2 lost, 1 newly false, 1 gained, 1 no longer false");
    expect(readdirSync(hidden.out).filter((name) => /chr1|patient variants/.test(readText(hidden.out, name)))).toEqual(
      [],
    );
    const named = await reported(run, { baseline: before.out, name_variants: true });
    expect(named.lines).toHaveLength(6);
    for (const name of ["report.html", "summary.md"])
      expect(readText(named.out, name)).toContain("names patient variants");
  });
});

describe("the variants under a failed check", () => {
  const files = (calls, indels = "") => ({
    "data/truth.vcf": vcf([60, 80, 120], "truth") + insertion(140),
    "data/reads.txt": vcf(calls) + indels,
    ...Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`s${at}.bed`, `chr1\t${at * 20}\t${at * 20 + 20}\n`])),
  });
  const stratified = (plan) => {
    for (let at = 0; at < 10; at++) plan.inputs[`s${at}`] = { path: `s${at}.bed` };
    plan.evaluation.strata = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`s${at}`, `s${at}`]));
    plan.gate.thresholds = [
      { ...RECALL, min: 1 },
      { ...RECALL, stratum: "s3", min: 1 },
      { type: "indel", metric: "recall", stratum: "size:6-15", min: 1 },
      { type: "snv", metric: "precision", min: 1 },
    ];
  };
  const sites = ({ variants }) =>
    Object.fromEntries(
      Object.entries(variants).map(([kind, { alleles }]) => [kind, alleles.map((it) => +it.match(/:(\d+)/)[1])]),
    );

  it("are those of its type and stratum, and for precision the false calls", async () => {
    const before = await ran([], stratified, files([60, 80, 120, 170], insertion(140)));
    const run = await ran([], stratified, files([120, 170, 190]));
    const { checks, page, lines } = await reported(run, { baseline: before.out });
    expect(checks.map(sites)).toEqual([
      { missed: [60, 80], lost: [60, 80] },
      { missed: [80], lost: [80] },
      { missed: [140], lost: [140] },
      { false_calls: [170, 190], newly_false: [190] },
    ]);
    expect(page).toMatch(/1 variant newly false since the baseline:<\/p><ul><li>chr1:190 /);
    expect(lines.map((line) => line.split(" ").at(-1))).toEqual(["STRATA", ".", "s3", "size:6-15", "."]);
    expect((await reported(run)).page).toMatch(/2 variants falsely called:<\/p><ul><li>chr1:170 /);
  });

  it("come from every sample when the check is on the pool", async () => {
    const run = await ranStudy(thresholds({ ...RECALL, sample: "all", min: 1 }));
    const [{ variants }] = (await gate(run)).output.checks;
    expect(variants.missed.alleles.map((it) => it.match(/\((\w+)/)[1])).toEqual(["A2", "B", "B"]);
  });
});

describe("a baseline that cannot be compared", () => {
  const restricted = (plan) => Object.assign(plan, { data: undefined });
  const partial = async (...args) => {
    const run = await ran(...args);
    withhold(run);
    return run;
  };

  it.each([
    [
      "other_basis",
      "method (query_filters)",
      () => ran([60, 80], (plan) => Object.assign(plan.evaluation, { query_filters: ["PASS", "q"] })),
    ],
    ["other_basis", "differ in their truth", () => ran([60, 80], undefined, { "data/truth.vcf": vcf([60, 80], "t") })],
    [
      "callset_absent",
      "no callset of that name, only old",
      () => ran([60, 80], (plan) => Object.assign(plan.comparators[0], { id: "old" })),
    ],
    ["withheld", "the baseline run is a partial copy", () => partial([60, 80], restricted)],
    ["no_baseline", "no baseline run was given", () => undefined],
  ])("is called %s, since %s, and never looks like no change", async (code, why, make) => {
    const { changes, page, lines } = await reported(await ran([60]), {
      baseline: (await make())?.out,
      name_variants: true,
    });
    expect([changes[0].not_compared.code, changes[0].lost, lines]).toEqual([code, undefined, undefined]);
    expect(page).toContain(why);
    expect(page).not.toContain("0 lost");
  });

  it("is named when it is pinned, and beside a run each is named in its own check", async () => {
    const before = await ran([60, 80]);
    const pinned = (plan) => {
      plan.inputs.base = { path: "release.json" };
      Object.assign(plan.gate, { baseline: "base", thresholds: [{ ...RECALL, max_drop: 0 }] });
    };
    const run = await ran([60], pinned, { "release.json": readText(before.out, "scores.json") });
    expect((await reported(run)).page).toContain("the pinned baseline has scores and no variants");
    const { checks, page } = await reported(run, { baseline: before.out });
    expect(checks.map(({ requirement }) => requirement)).toEqual([
      "drop of at most 0 from the pinned baseline",
      "drop of at most 0 from the baseline run",
    ]);
    expect(page).toMatch(/Baseline run<\/dt><dd>20\d\d-.*Pinned baseline<\/dt><dd>release\.json, sha256:/);
  });
});
