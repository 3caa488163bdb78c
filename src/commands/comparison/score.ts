import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import * as z from "zod";
import { problem } from "../../core/codes.ts";
import type { Host } from "../../core/host.ts";
import { fail, failIfAny, gather } from "../../core/problems.ts";
import { formatCount, plural } from "../../core/text.ts";
import { type Bed, scanBed } from "../../formats/bed.ts";
import { omissionBlocks } from "../../report/omissions.ts";
import { genotypeRemark, strataTable, totalsTable } from "../../report/scores.ts";
import { misplacedOptions } from "../../scoring/matchers/own-options.ts";
import { svOptions } from "../../scoring/matchers/sv/options.ts";
import {
  fractionBinsSchema,
  MATCHER_NAMES,
  matchingOptions,
  sizeBinsSchema,
  stratumNameSchema,
} from "../../scoring/options.ts";
import { formatRatio, type Row } from "../../scoring/rows.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import { singleScoresSchema } from "../../scoring/scores.ts";
import { defineCommand, described } from "../define.ts";
import { kebab } from "../fields.ts";
import { pathSchema } from "../options.ts";

const vcfs = z.array(pathSchema).min(1);

function named<Schema extends z.ZodType>(schema: Schema, placeholder: string): Schema {
  return described(schema, placeholder, schema.description ?? "");
}

const numbers = (text: string) => text.split(",").map(Number);

/** Numbers with commas between them. */
function edges(schema: z.ZodType, { description = "" }: z.ZodType, example: string) {
  const text = z
    .string()
    .refine((it) => schema.safeParse(numbers(it)).success, `must be rising numbers, such as ${example}`);
  return described(text.optional(), "N,N", description);
}

async function readBed(host: Host, path: string): Promise<Bed> {
  const bed = await scanBed(host, path);
  failIfAny(bed.problems);
  return bed;
}

function headline({ tp, fp, fn, recall, precision }: Row): string {
  if (tp + fn === 0) return "There is no truth variant to find, so recall is undefined";
  if (tp + (fp ?? 0) === 0) return `Recall is 0: there is no call to count, and ${plural(fn, "truth variant")} to find`;
  return `Found ${formatCount(tp)} of ${plural(tp + fn, "truth variant")}, with ${plural(fp ?? 0, "false call")}: recall ${formatRatio(recall)}, precision ${formatRatio(precision)}`;
}

export default defineCommand({
  summary: "Score a callset against a truth set, by haplotypes, by alleles or as structural variants",
  input: z.strictObject({
    truth: described(vcfs, "VCF...", "The truth. Several files form one set."),
    query: described(vcfs, "VCF...", "The calls. Several files form one set."),
    regions: described(
      pathSchema.optional(),
      "BED",
      "Count only the variants that overlap these regions, or the SVs that lie within them.",
    ),
    reference: described(pathSchema.optional(), "FASTA", "Needed to match haplotypes. It also checks each REF."),
    match: described(
      z.enum(MATCHER_NAMES).optional(),
      "MATCHER",
      "The default is `haplotype` when both sides have genotypes, and otherwise `allele`. `sv` is for structural variants.",
    ),
    ignore_zygosity: matchingOptions.ignore_zygosity,
    any_alt: matchingOptions.any_alt,
    sample: described(
      z.string().min(1).optional(),
      "NAME",
      "Count only the alleles that this sample carries: in the calls, and in a truth that has it too.",
    ),
    truth_sample: named(matchingOptions.truth_sample, "NAME"),
    truth_filters: named(matchingOptions.truth_filters, "FILTER"),
    query_filters: named(matchingOptions.query_filters, "FILTER"),
    size_bins: edges(sizeBinsSchema, matchingOptions.size_bins, "5,15"),
    af_field: named(matchingOptions.af_field, "FIELD"),
    af_bins: edges(fractionBinsSchema, matchingOptions.af_bins, "0.05,0.1"),
    curve_field: named(matchingOptions.curve_field, "FIELD"),
    ...svOptions,
    stratum: described(
      z.record(stratumNameSchema, pathSchema).default({}),
      "NAME=BED",
      "Adds rows for the alleles in these regions.",
    ),
    confident: described(pathSchema.optional(), "BED", "Reports what the regions leave out of these."),
    callset: described(z.string().min(1).default("query"), "NAME", "The callset's name in the rows."),
    outcomes: described(pathSchema.optional(), "FILE", "A new table of each record's outcome. It reveals the truth."),
    annotated: described(pathSchema.optional(), "FILE", "The same as a new BGZF VCF, in GA4GH's benchmarking format."),
  }),
  output: singleScoresSchema.pick({
    genotypes_compared: true,
    curves: true,
    rows: true,
    truth: true,
    left_out: true,
    callsets: true,
  }),
  async run(
    { truth, query, reference, sample, callset, outcomes, annotated, stratum, size_bins, af_bins, ...input },
    host,
  ) {
    for (const file of [outcomes, annotated])
      if (file && existsSync(file))
        fail(problem("usage", "The file exists already.", { file, hint: "Name a new file." }));
    failIfAny(
      misplacedOptions(input.match, input).map(({ option, takers }) =>
        problem("usage", `--${kebab(option)} goes only with ${takers.map((it) => `--match ${it}`).join(" or ")}.`),
      ),
    );
    if (input.confident && !input.regions) {
      const hint = "To score inside the confident regions, give that file as --regions.";
      fail(problem("usage", "--confident reports what --regions leaves out, and no --regions is given.", { hint }));
    }
    if (af_bins && !input.af_field) fail(problem("usage", "Allele-fraction bins need the truth's field."));
    const [regions, confident, strata] = await gather([
      input.regions === undefined ? undefined : readBed(host, input.regions),
      input.confident === undefined ? undefined : readBed(host, input.confident),
      gather(Object.entries(stratum).map(async ([name, path]) => [name, await readBed(host, path)] as const)),
    ]);
    const fai = `${reference}.fai`;
    return scoreCallsets(host, {
      truth,
      callsets: [{ id: callset, files: query, sample, outcomes, annotated }],
      matcher: input.match,
      options: {
        ...input,
        ...(size_bins && { size_bins: numbers(size_bins) }),
        ...(af_bins && { af_bins: numbers(af_bins) }),
      },
      reference: reference === undefined ? undefined : { path: reference, fai: existsSync(fai) ? fai : undefined },
      regions,
      confident,
      strata: new Map(strata),
      scratch: tmpdir(),
    });
  },
  view: (scored, { reference }) => ({
    outcome: "neutral",
    title: `${headline(scored.rows.find(({ type, stratum }) => type === "all" && stratum === "all") as Row)} ${genotypeRemark(scored)}`,
    blocks: [
      totalsTable(scored.rows),
      strataTable(scored.rows, { appendix: false }),
      ...omissionBlocks(scored),
      ...(!reference && scored.rows.some(({ type, fp, fn }) => type === "indel" && fp && fn)
        ? [
            {
              kind: "text",
              text: "With no reference, indels were not left-aligned: two spellings of one may not have matched.",
            } as const,
          ]
        : []),
    ],
  }),
});
