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
import { formatRatio, type Row } from "../../scoring/rows.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import { singleScoresSchema } from "../../scoring/scores.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { matchingFlags, optionsOf } from "./matching.ts";

const vcfs = z.array(pathSchema).min(1);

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
    ...matchingFlags,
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
  async run({ truth, query, reference, sample, callset, outcomes, annotated, ...input }, host) {
    for (const file of [outcomes, annotated])
      if (file && existsSync(file))
        fail(problem("usage", "The file exists already.", { file, hint: "Name a new file." }));
    const options = optionsOf(input);
    if (input.confident && !input.regions) {
      const hint = "To score inside the confident regions, give that file as --regions.";
      fail(problem("usage", "--confident reports what --regions leaves out, and no --regions is given.", { hint }));
    }
    const [regions, confident, strata] = await gather([
      input.regions === undefined ? undefined : readBed(host, input.regions),
      input.confident === undefined ? undefined : readBed(host, input.confident),
      gather(Object.entries(input.stratum).map(async ([name, path]) => [name, await readBed(host, path)] as const)),
    ]);
    const fai = `${reference}.fai`;
    return scoreCallsets(host, {
      truth,
      callsets: [{ id: callset, files: query, sample, outcomes, annotated }],
      matcher: input.match,
      options,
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
      strataTable(scored.rows),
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
