import { formatDocument } from "../../core/document.ts";
import { compareText } from "../../core/text.ts";
import { EXAMPLE_CONTIGS, exampleGenome, type Genome, seeded, type Variant } from "./genome.ts";

export const EXAMPLE_PLAN = "plan.json";

/** Made-up callers, as the chance that each reports a hard variant or an artefact, or gets a genotype wrong. */
const CALLERS = {
  sensitive: { seed: 11, lowDepth: 0.95, longIndel: 0.95, artefact: 0.45, mistyped: 0.02, leftAligns: true },
  balanced: { seed: 22, lowDepth: 0.75, longIndel: 0.8, artefact: 0.15, mistyped: 0.01, leftAligns: false },
  strict: { seed: 33, lowDepth: 0.5, longIndel: 0.45, artefact: 0.03, mistyped: 0.005, leftAligns: true },
};
const LOW_DEPTH = 10;

/** A small comparison that needs no tool, by path. Its plan has no hashes yet: `pin` fills them in. */
export function exampleFiles(): Record<string, string> {
  const genome = exampleGenome();
  const repeats = genome.truth
    .concat(genome.artefacts)
    .flatMap(({ contig, repeat }) => (repeat ? [[contig, ...repeat]] : []));
  const mustDetect = genome.truth.filter(
    ({ ref, alt, depth, position }) => (ref + alt).length === 2 && depth > 40 && position > 2000,
  );
  const truthRecord = (variant: Variant) => record(variant, `.\tPASS\t.\tGT\t${variant.genotype}`);
  return {
    [EXAMPLE_PLAN]: formatDocument(examplePlan()),
    "data/reference.fa": genome.fasta,
    "data/truth.vcf": vcf("truth", [], genome.truth.map(truthRecord)),
    "data/must-detect.vcf": vcf("must-detect", [], mustDetect.slice(0, 5).map(truthRecord)),
    "data/confident.bed": "chr1\t500\t41500\nchr2\t500\t14000\nchr2\t15000\t29500\n",
    "data/callable.bed": "chr1\t0\t30000\nchr1\t30800\t42000\nchr2\t0\t30000\n",
    "data/repeats.bed": repeats.map((fields) => `${fields.join("\t")}\n`).join(""),
    ...Object.fromEntries(
      Object.entries(CALLERS).map(([id, caller]) => [`calls/${id}.vcf`, callset(id, caller, genome)]),
    ),
  };
}

function vcf(source: string, header: string[], records: string[]): string {
  const contigs = Object.entries(EXAMPLE_CONTIGS).map(([name, length]) => `##contig=<ID=${name},length=${length}>`);
  return [
    "##fileformat=VCFv4.2",
    `##source=benchlock example, made-up data: ${source}`,
    ...contigs,
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    ...header,
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tSAMPLE",
    ...records,
    "",
  ].join("\n");
}

function record({ contig, position, ref, alt }: Variant, rest: string): string {
  return `${contig}\t${position}\t.\t${ref}\t${alt}\t${rest}`;
}

function callset(id: string, caller: (typeof CALLERS)["strict"], { truth, artefacts }: Genome): string {
  const random = seeded(caller.seed);
  const chance = ({ depth, ref, alt }: Variant) =>
    (depth < LOW_DEPTH ? caller.lowDepth : 0.995) * (ref.length + alt.length > 17 ? caller.longIndel : 1);
  const calls = [
    ...truth.map((variant) => ({ variant, passes: random() < chance(variant), support: 3 })),
    ...artefacts.map((variant) => ({ variant, passes: random() < caller.artefact, support: 1 })),
  ]
    .filter(({ passes }) => passes || random() < 0.5)
    .sort(({ variant: a }, { variant: b }) => compareText(a.contig, b.contig) || a.position - b.position)
    .map(({ variant, passes, support }) => {
      const { depth } = variant;
      const mistyped = random() < (caller.mistyped * 24) / depth;
      const genotype = mistyped === (variant.genotype === "0/1") ? "1/1" : "0/1";
      const quality = Math.round(depth * support * (0.5 + random()));
      const rest = `${quality}\t${passes ? "PASS" : "weak_evidence"}\t.\tGT:DP\t${genotype}:${depth}`;
      return record({ ...variant, ...(!caller.leftAligns && variant.shifted) }, rest);
    });
  const header = [
    '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Read depth">',
    '##FILTER=<ID=weak_evidence,Description="Too few reads carry the allele">',
  ];
  return vcf(id, header, calls);
}

/** Users put their own files in this plan, so it does not declare its data public. */
function examplePlan(): object {
  const beds = ["confident", "callable", "repeats"];
  return {
    schema: "benchlock.plan.v1",
    run_id: "example",
    inputs: {
      reference: { path: "data/reference.fa" },
      truth: { path: "data/truth.vcf" },
      must_detect: { path: "data/must-detect.vcf" },
      ...Object.fromEntries(beds.map((id) => [id, { path: `data/${id}.bed` }])),
      ...Object.fromEntries(Object.keys(CALLERS).map((id) => [`${id}_calls`, { path: `calls/${id}.vcf` }])),
    },
    bindings: {
      reference_fasta: "reference",
      truth_vcf: "truth",
      confident_bed: "confident",
      callable_bed: "callable",
    },
    comparators: Object.keys(CALLERS).map((id) => ({
      id,
      mode: "precomputed",
      callset_input: `${id}_calls`,
    })),
    evaluation: { builtin: "haplotype-match", strata: { repeats: "repeats" } },
    gate: {
      thresholds: [
        { type: "snv", metric: "recall", min: 0.85 },
        { type: "snv", metric: "precision", min: 0.85, bound: "lower" },
        { type: "indel", metric: "recall", min: 0.75 },
        { callset: "sensitive", type: "all", metric: "recall", stratum: "repeats", min: 0.9 },
      ],
      must_detect: "must_detect",
    },
  };
}
