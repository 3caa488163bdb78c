import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const SIZE = { callsets: 12, samples: 7, strata: 180, lost: 3000 };
const [VARIANTS, SPACING] = [3000, 100];
const LENGTH = (VARIANTS + 1) * SPACING;
const ENGINES = ["deepvariant", "haplotypecaller", "dragen", "strelka2", "clair3", "octopus"];
const CONTEXTS = [
  "SimpleRepeat_imperfecthomopolge11_slop5",
  "AllTandemRepeatsandHomopolymers_slop5_ge101bp_lt10000bp",
  "lowmappabilityall",
  "notinAllHomopolymers_ge7bp_imperfectge11bp_slop5",
  "segdups_gt10kb",
  "gclt25orgt65_slop50",
];

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** From 0 to 1, and the same for the same numbers. */
function chance(...numbers) {
  const mix = (hash, number) => Math.imul(hash ^ (hash >>> 15) ^ number, 0x9e3779b1);
  return (mix([...numbers, 1].reduce(mix, 7), 2) >>> 0) / 2 ** 32;
}

const SEQUENCE = range(LENGTH)
  .map((at) => "ACGT"[Math.floor(4 * chance(at))])
  .join("");

function record(at, { qual = 50, filter = "PASS", gt = "0/1" } = {}) {
  const [ref, other] = [SEQUENCE[at - 1], SEQUENCE[at - 1] === "A" ? "G" : "A"];
  const alt = chance(at, 1) < 0.8 ? other : ref + other.repeat(1 + Math.floor(20 * chance(at, 2) ** 3));
  return `chr1\t${at}\t.\t${ref}\t${alt}\t${qual.toFixed(1)}\t${filter}\t.\tGT\t${gt}\n`;
}

const vcf = (records) =>
  `##fileformat=VCFv4.2\n##contig=<ID=chr1,length=${LENGTH}>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n${records.join("")}`;

/** A callset errs more towards the contig's end. The `broken` sites are lost, each for one of three reasons. */
function calls(sample, callset, broken) {
  return vcf(
    range(VARIANTS).flatMap((site) => {
      const [at, rate] = [(site + 1) * SPACING, (0.001 + 0.0005 * callset) * (0.2 + (2 * site) / VARIANTS)];
      const qual = 10 + 50 * chance(site, callset, 3);
      const falseCalls = chance(site, sample, callset, 4) < rate ? [record(at + 50, { qual: qual / 2 })] : [];
      if (broken.has(site))
        return [[], record(at, { qual, filter: "LowQual" }), record(at, { qual, gt: "1/1" })][site % 3];
      return isMissed(site, sample, callset) ? falseCalls : [record(at, { qual }), ...falseCalls];
    }),
  );
}

const isMissed = (site, sample, callset) =>
  chance(site, sample, callset, 5) < ((0.002 + 0.001 * callset) * 2 * site) / VARIANTS;

/** Writes the unpinned plans `before.json` and `after.json`. In the second, the first two callsets lose variants. */
export function writeLargeStudy(cwd, size = SIZE) {
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
    return { path };
  };
  const samples = range(size.samples).map((index) => `HG00${index + 1}`);
  const callsets = range(size.callsets).map((index) => `${ENGINES[index % 6]}-${index < 6 ? "default" : "tuned"}`);
  const strata = range(size.strata).map((index) => {
    const blocks = range(60).filter((block) => chance(index, block, 6) < 0.04 + 0.3 * chance(index, 7));
    const bed = [...new Set([...blocks, index % 60])].map((it) => `chr1\t${it * 5000}\t${it * 5000 + 5000}\n`);
    return [`GRCh38_${CONTEXTS[index % 6]}_${index}`, write(`strata/${index}.bed`, bed.join(""))];
  });
  const shared = {
    reference: write("reference.fa", `>chr1\n${SEQUENCE}\n`),
    regions: write("GRCh38_1_22_v4.2.1_benchmark_noinconsistent.bed", `chr1\t0\t${LENGTH}\n`),
    truth: write(
      "GRCh38_1_22_v4.2.1_benchmark.vcf",
      vcf(range(VARIANTS).map((site) => record((site + 1) * SPACING, { qual: 99 }))),
    ),
    ...Object.fromEntries(strata.map(([, file], index) => [`stratum${index}`, file])),
  };
  const brokenSites = (sample, callset) => {
    const share = size.lost / (2 * size.samples);
    const turn = 2 * sample + callset;
    const count = callset < 2 ? Math.round(share * (turn + 1)) - Math.round(share * turn) : 0;
    const found = range(VARIANTS).filter((site) => !isMissed(site, sample, callset));
    return new Set(found.sort((a, b) => chance(a, turn, 8) - chance(b, turn, 8)).slice(0, count));
  };
  for (const version of ["before", "after"]) {
    const files = range(size.samples).flatMap((sample) =>
      range(size.callsets).map((callset) => {
        const broken = version === "after" ? brokenSites(sample, callset) : new Set();
        return [
          `calls${sample}_${callset}`,
          write(`${version}/${sample}_${callset}.vcf`, calls(sample, callset, broken)),
        ];
      }),
    );
    const plan = {
      schema: "benchlock.plan.v1",
      run_id: "germline-validation",
      assembly: "simulated",
      data: "public",
      analysis_policy: {
        truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
        independence: "external_lockbox_and_operator_independence_required_not_enforced",
        callability_mode: "shared_effective_bed_all_callsets",
        callset_selection: "operator_prespecified_not_interpreted_by_harness",
      },
      inputs: { ...shared, ...Object.fromEntries(files) },
      bindings: { reference_fasta: "reference" },
      samples: samples.map((id, sample) => ({
        id,
        bindings: { truth_vcf: "truth", confident_bed: "regions" },
        inputs: Object.fromEntries(callsets.map((name, callset) => [name, `calls${sample}_${callset}`])),
      })),
      comparators: callsets.map((id, index) => ({
        ...{ id, declared_engine: ENGINES[index % 6], mode: "precomputed", callset_input: id },
        producer: { name: ENGINES[index % 6], version: `1.${index}.0`, command: ["simulated"] },
      })),
      evaluation: {
        builtin: "haplotype-match",
        strata: Object.fromEntries(strata.map(([name], index) => [name, `stratum${index}`])),
      },
      gate: {
        thresholds: [
          { type: "snv", metric: "recall", min: 0.97 },
          { type: "indel", metric: "f1", min: 0.9 },
          { type: "snv", metric: "precision", sample: "all", max_drop: 0.002 },
          { type: "indel", metric: "recall", sample: "all", stratum: strata[1][0], max_drop: 0.005 },
        ],
      },
    };
    write(`${version}.json`, JSON.stringify(plan));
  }
}
