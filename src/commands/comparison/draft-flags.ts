import { closeSync } from "node:fs";
import * as z from "zod";
import type { Draft } from "../../comparison/draft/draft.ts";
import { namedCalls, type Study } from "../../comparison/draft/study.ts";
import { problem } from "../../core/codes.ts";
import { problemsOf } from "../../core/errors.ts";
import { openRegular } from "../../core/files.ts";
import { Failure, fail, failIfAny, gather, type Problem } from "../../core/problems.ts";
import { describeIssue } from "../../core/schema-problems.ts";
import { nameSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { type Threshold, thresholdSchema } from "../../scoring/thresholds.ts";
import { described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { matchingFlags, optionsOf } from "./matching.ts";

const texts = z.array(pathSchema).min(1).optional();

/** What `compare` and `init` make a plan from. */
export const draftFlags = {
  reference: described(pathSchema, "FASTA", "The reference."),
  truth: described(texts, "VCF...", "The truth. Several files form one set."),
  regions: described(pathSchema.optional(), "BED", "The truth's confident regions."),
  query: described(texts, "NAME=VCF...", "Each callset. A bare path gets its name from the file."),
  samples: described(
    pathSchema.optional(),
    "SHEET",
    "A CSV or TSV with a line for each callset of each sample, in place of --truth, --regions and --query.",
  ),
  strata: described(pathSchema.optional(), "TSV", "Stratifications: a name and a BED on each line."),
  min: described(texts, "TYPE:METRIC=VALUE", "A threshold for every callset and sample, such as `snv:recall=0.99`."),
  ...matchingFlags,
  run_id: described(nameSchema.optional(), "NAME", "Names the comparison in reports. The default is `comparison`."),
  public: z
    .boolean()
    .optional()
    .describe("Declare that the variants are not patient data, so that reports may name them."),
};

export type DraftFlags = z.output<z.ZodObject<typeof draftFlags>>;

/** Fails with every mistake in the flags, the sheet and the files' paths, before any large file is read. */
export async function draftOf(flags: DraftFlags): Promise<{ draft: Draft; warnings: Problem[] }> {
  const { reference, strata: strataTable, stratum: strata, min = [] } = flags;
  const [{ study, warnings }, thresholds, options] = await gather([
    studyOf(flags),
    gather(min.map(async (text) => thresholdOf(text))),
    Promise.resolve(flags).then(optionsOf),
    requireFiles([reference, ...Object.values(strata)]),
    strataTable && requireTable(strataTable),
  ]);
  const labels = { runId: flags.run_id ?? "comparison", public: flags.public ?? false };
  const matching = { column: flags.sample, matcher: flags.match, options };
  return { draft: { ...labels, reference, study, ...matching, strata, strataTable, thresholds }, warnings };
}

async function studyOf({
  samples: sheet,
  truth,
  regions,
  query,
}: DraftFlags): Promise<{ study: Study; warnings: Problem[] }> {
  const given = Object.entries({ "--truth": truth, "--regions": regions, "--query": query });
  const hint = "Give --truth, --regions and --query for one sample, or --samples for several.";
  if (sheet) {
    failIfAny(
      given.flatMap(([flag, value]) =>
        value ? [problem("usage", `${flag} does not go with --samples.`, { hint })] : [],
      ),
    );
    const { samples, warnings } = (await import("../../comparison/draft/sheet.ts")).readSheet(sheet);
    return { study: samples, warnings };
  }
  if (!truth || !regions || !query)
    throw new Failure(
      given.flatMap(([flag, value]) => (value ? [] : [problem("usage", `${flag} is required.`, { hint })])),
    );
  const calls = namedCalls(query);
  await requireFiles([...truth, regions, ...calls.values()]);
  return { study: { truth, regions, calls }, warnings: [] };
}

function thresholdOf(text: string): Threshold {
  const [, type, metric, value] = /^(\w+):(\w+)=(\d*\.?\d+)$/.exec(text.toLowerCase()) ?? [];
  const hint = "An example is --min snv:recall=0.99.";
  if (!value) fail(problem("usage", `--min takes TYPE:METRIC=VALUE, not ${quote(text)}.`, { hint }));
  const { data, error } = thresholdSchema.safeParse({ type, metric, min: Number(value) }, { error: describeIssue });
  const faults = error?.issues.map(
    ({ path: [field], message }) => `the ${field === "min" ? "value" : String(field)} ${message}`,
  );
  return data ?? fail(problem("usage", `In --min ${text}, ${faults?.join(", and ")}.`, { hint }));
}

async function requireFiles(paths: readonly string[]): Promise<void> {
  const problems = paths.flatMap((path) => {
    try {
      closeSync(openRegular(path).fd);
      return [];
    } catch (error) {
      return problemsOf(error);
    }
  });
  failIfAny(problems);
}

async function requireTable(file: string): Promise<void> {
  await requireFiles([file]);
  await (await import("../../comparison/inputs/strata-table.ts")).readStrataTable(file);
}
