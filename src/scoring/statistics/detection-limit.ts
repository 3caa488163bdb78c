import * as z from "zod";
import { groupsOf } from "../../core/groups.ts";
import { type Row, rowSchema } from "../rows.ts";

/** The recall that a limit of detection stands for. */
export const DETECTION_RATE = 0.95;

export const detectionLimitSchema = z.strictObject({
  ...rowSchema.pick({ sample: true, callset: true, type: true }).shape,
  fraction: z
    .number()
    .nullable()
    .describe("From here up, the lower bound of recall is at least 0.95 in every bin. Null when no bin gets there."),
  stratum: z.string().optional().describe("The lowest bin that gets there, whose row has its recall and interval."),
});

export type DetectionLimit = z.output<typeof detectionLimitSchema>;

const sites = ({ tp, fn }: Row) => tp + fn;

/** One for each sample, callset and type that has truth variants in allele-fraction bins. */
export function detectionLimits(rows: readonly Row[]): DetectionLimit[] {
  const needed = rows.filter(({ stratum }) => stratum === "all" || stratum.startsWith("af:"));
  return groupsOf(needed, ({ sample, callset, type }) => [sample, callset, type]).flatMap((alike) => {
    const bins = alike.filter((row) => row.stratum.startsWith("af:") && sites(row) > 0);
    const total = alike.find(({ stratum }) => stratum === "all");
    if (!total || bins.length === 0) return [];
    const { sample, callset, type } = total;
    const lowest = lowestReliable(bins, sites(total));
    // All of the first bin's variants may lie just under its end, so nothing lower than that is shown.
    return [{ sample, callset, type, fraction: lowest ? lowest.from || lowest.to : null, stratum: lowest?.stratum }];
  });
}

/** A gap between bins is known to be empty only when they hold the whole truth. A lockbox withholds small ones. */
function lowestReliable(rows: readonly Row[], total: number) {
  const complete = rows.reduce((sum, row) => sum + sites(row), 0) === total;
  const bins = rows.flatMap((row) => {
    const [, from, to] = /^af:(.*\d)-(\d.*)$/.exec(row.stratum) ?? [];
    return from ? [{ ...row, from: Number(from), to: Number(to) }] : [];
  });
  let lowest: (typeof bins)[number] | undefined;
  for (const bin of bins.sort((a, b) => b.from - a.from)) {
    const adjoins = complete || bin.to === (lowest?.from ?? 1);
    if (!adjoins || (bin.recall_low ?? 0) < DETECTION_RATE) break;
    lowest = bin;
  }
  return lowest;
}
