import { formatDocument } from "../../core/document.ts";
import { compareText } from "../../core/text.ts";
import { EXAMPLE_CONTIGS, exampleGenome, type Genome, seeded, type Variant } from "./genome.ts";

export const EXAMPLE_PLAN = "plan.json";

/** Made-up callers, as the chance that each reports a variant or an artefact. */
const CALLERS = {
  sensitive: { seed: 11, lowFraction: 0.9, longIndel: 0.95, artefact: 0.45, leftAligns: true },
  balanced: { seed: 22, lowFraction: 0.65, longIndel: 0.8, artefact: 0.15, leftAligns: false },
  strict: { seed: 33, lowFraction: 0.35, longIndel: 0.45, artefact: 0.03, leftAligns: true },
};

/** A small comparison that needs no tool, by path. Its plan has no hashes yet: `pin` fills them in. */
export function exampleFiles(): Record<string, string> {
  const genome = exampleGenome();
  const repeats = genome.truth
    .concat(genome.artefacts)
    .flatMap(({ contig, repeat }) => (repeat ? [[contig, ...repeat]] : []));
  const mustDetect = genome.truth.filter(
    ({ ref, alt, fraction, position }) => (ref + alt).length === 2 && fraction > 0.6 && position > 2000,
  );
  const truthRecord = (variant: Variant) => record(variant, `PASS\tVAF=${variant.fraction.toFixed(3)}`);
  const truthHeader = ['##INFO=<ID=VAF,Number=A,Type=Float,Description="Variant allele fraction">', COLUMNS];
  return {
    [EXAMPLE_PLAN]: formatDocument(examplePlan()),
    "data/reference.fa": genome.fasta,
    "data/truth.vcf": vcf("truth", truthHeader, genome.truth.map(truthRecord)),
    "data/must-detect.vcf": vcf("must-detect", truthHeader, mustDetect.slice(0, 5).map(truthRecord)),
    "data/confident.bed": "chr1\t500\t41500\nchr2\t500\t14000\nchr2\t15000\t29500\n",
    "data/callable.bed": "chr1\t0\t30000\nchr1\t30800\t42000\nchr2\t0\t30000\n",
    "data/effective.bed": "chr1\t500\t30000\nchr1\t30800\t41500\nchr2\t500\t14000\nchr2\t15000\t29500\n",
    "data/repeats.bed": repeats.map((fields) => `${fields.join("\t")}\n`).join(""),
    ...Object.fromEntries(
      Object.entries(CALLERS).map(([id, caller]) => [`calls/${id}.vcf`, callset(id, caller, genome)]),
    ),
  };
}

const COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";

function vcf(source: string, header: string[], records: string[]): string {
  const contigs = Object.entries(EXAMPLE_CONTIGS).map(([name, length]) => `##contig=<ID=${name},length=${length}>`);
  return [
    "##fileformat=VCFv4.2",
    `##source=benchlock example, made-up data: ${source}`,
    ...contigs,
    ...header,
    ...records,
    "",
  ].join("\n");
}

function record({ contig, position, ref, alt }: Variant, rest: string): string {
  return `${contig}\t${position}\t.\t${ref}\t${alt}\t.\t${rest}`;
}

function callset(id: string, caller: (typeof CALLERS)["strict"], { truth, artefacts }: Genome): string {
  const random = seeded(caller.seed);
  const chance = ({ fraction, ref, alt }: Variant) =>
    (fraction < 0.05 ? caller.lowFraction : fraction < 0.1 ? (1 + caller.lowFraction) / 2 : 0.995) *
    (ref.length + alt.length > 17 ? caller.longIndel : 1);
  const calls = [
    ...truth.map((variant) => ({ variant, passes: random() < chance(variant) })),
    ...artefacts.map((variant) => ({ variant, passes: random() < caller.artefact })),
  ]
    .filter(({ passes }) => passes || random() < 0.5)
    .sort(({ variant: a }, { variant: b }) => compareText(a.contig, b.contig) || a.position - b.position)
    .map(({ variant, passes }) =>
      record(
        { ...variant, ...(!caller.leftAligns && variant.shifted) },
        `${passes ? "PASS" : "weak_evidence"}\t.\tGT\t0/0\t0/1`,
      ),
    );
  const header = [
    '##FILTER=<ID=weak_evidence,Description="Too few reads carry the allele">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    `${COLUMNS}\tFORMAT\tNORMAL\tTUMOUR`,
  ];
  return vcf(id, header, calls);
}

/** Users put their own files in this plan, so it does not declare its data public. */
function examplePlan(): object {
  const beds = ["confident", "callable", "effective", "repeats"];
  return {
    schema: "benchlock.plan.v1",
    run_id: "example",
    assembly: "made-up",
    reference_contigs: EXAMPLE_CONTIGS,
    analysis_policy: {
      truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
      independence: "external_lockbox_and_operator_independence_required_not_enforced",
      callability_mode: "shared_effective_bed_all_callsets",
      callset_selection: "operator_prespecified_not_interpreted_by_harness",
    },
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
      effective_bed: "effective",
    },
    comparators: Object.keys(CALLERS).map((id) => ({
      id,
      declared_engine: "made-up",
      mode: "precomputed",
      callset_input: `${id}_calls`,
      sample: "TUMOUR",
      producer: { name: "benchlock example", version: "1" },
    })),
    evaluation: { builtin: "allele-match", af_field: "INFO/VAF", strata: { repeats: "repeats" } },
    gate: {
      thresholds: [
        { type: "snv", metric: "recall", min: 0.85 },
        { type: "snv", metric: "precision", min: 0.85, bound: "lower" },
        { type: "indel", metric: "recall", min: 0.75 },
        { callset: "sensitive", type: "all", metric: "recall", stratum: "af:0-0.05", min: 0.8 },
      ],
      must_detect: "must_detect",
    },
  };
}
