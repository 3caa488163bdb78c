import type { KeyObject } from "node:crypto";
import * as z from "zod";
import { groupsOf } from "../../core/groups.ts";
import type { Host } from "../../core/host.ts";
import { gather, type Problem } from "../../core/problems.ts";
import { countSchema } from "../../core/schemas.ts";
import { compareText, plural, quote } from "../../core/text.ts";
import { provenanceSchema } from "../../evidence/provenance.ts";
import { POOL } from "../../scoring/bins.ts";
import { rowSchema } from "../../scoring/rows.ts";
import { type SampleScores, samplesOf } from "../../scoring/scores.ts";
import { basisDifferences, hasOtherColumn } from "../basis.ts";
import { problem } from "../codes.ts";
import { historyStore, readBranch } from "./branch.ts";
import { type Found, readFolders } from "./folders.ts";
import { type HistoryRecord, historyRecordSchema } from "./record.ts";

const breakSchema = rowSchema.pick({ sample: true, callset: true }).extend({
  changed: z.array(z.string()).describe("What differs from the last run that has this sample and callset."),
});

const pastRunSchema = z.object({
  ...historyRecordSchema.pick({ run_id: true, job: true, manifest_digest: true, plan_digest: true, strata: true })
    .shape,
  ...provenanceSchema.partial().shape,
  started_at: z.string().nullable().describe("Null for evidence that has no provenance. Such runs come first."),
  source: z.enum(["evidence", "branch"]),
  evaluator: z.string(),
  breaks: z.array(breakSchema).describe("The scores that cannot be compared with those before them."),
  rows: z.array(rowSchema),
});

export const historySchema = z.object({
  runs: z.array(pastRunSchema).describe("Oldest first."),
  unverified: countSchema.describe("How many folders and lines do not verify, and are left out."),
});

export type PastRun = z.output<typeof pastRunSchema>;
export type History = z.output<typeof historySchema>;
type Sourced = HistoryRecord & Pick<PastRun, "source">;

export interface HistorySources {
  /** Evidence folders. */
  folders: readonly string[];
  /** Branches of the `origin` of the clone that holds the working folder. */
  branches: readonly string[];
  /** Every folder and every line must be signed with it. */
  key?: KeyObject;
  /** The web address for the commits of runs that record none. */
  repository?: string;
}

export async function readHistory(
  host: Host,
  { folders, branches, key, repository }: HistorySources,
): Promise<History & { problems: Problem[]; warnings: Problem[] }> {
  const [inFolders, onBranches] = await gather([readFolders(host, folders, key), readBranches(host, branches, key)]);
  const found = [...inFolders, ...onBranches];
  const from = (source: Sourced["source"], list: Found[]) =>
    list.flatMap(({ record }) => (record ? [{ ...record, source }] : []));
  const records = groupsOf([...from("evidence", inFolders), ...from("branch", onBranches)], (it) => [
    it.manifest_digest,
  ])
    // Evidence has every row, and only the branch knows the job.
    .map((copies) => ({ ...copies[0], job: copies.at(-1)?.job }))
    .sort(oldestFirst);
  const runs = withBreaks(records).map((run) => ({ ...run, repository: run.repository ?? repository }));
  return {
    runs,
    unverified: found.filter(({ faults }) => faults).length,
    problems: found.flatMap(({ faults = [] }) => faults),
    warnings: [...found.flatMap(({ warning }) => warning ?? []), ...undatedWarnings(runs)],
  };
}

/** One at a time, since they are fetched into one clone. */
async function readBranches(host: Host, names: readonly string[], key?: KeyObject): Promise<Found[]> {
  const found: Found[][] = [];
  for (const name of new Set(names)) {
    const lines = await readBranch(historyStore(host, ".", name), key);
    const warning = problem("history_branch_empty", `The branch ${quote(name)} of origin holds no history.`);
    found.push(lines.length > 0 ? lines : [{ warning }]);
  }
  return found.flat();
}

function oldestFirst(a: HistoryRecord, b: HistoryRecord): number {
  const timeOf = ({ provenance }: HistoryRecord) => (provenance ? Date.parse(provenance.started_at) : 0);
  return timeOf(a) - timeOf(b) || compareText(a.manifest_digest, b.manifest_digest);
}

/** A run without a date has no place among the others, so it neither makes a break nor has one. */
function withBreaks(records: readonly Sourced[]): PastRun[] {
  const last = new Map<string, SampleScores[]>();
  return records.map(({ schema, provenance, scores, ...fields }) => {
    const samples = samplesOf({ ...scores, rows: [] });
    const callsets = provenance ? groupsOf(scores.rows, ({ sample, callset }) => [sample, callset]) : [];
    const breaks = callsets.flatMap(([{ sample, callset }]) => {
      const key = JSON.stringify([fields.run_id, fields.job, sample, callset]);
      const now = samples.filter((it) => sample === POOL || it.sample === sample);
      const before = last.get(key) ?? now;
      last.set(key, now);
      const changed = [
        ...basisDifferences(before, now),
        ...(hasOtherColumn(before, now, callset) ? ["VCF column"] : []),
      ];
      return changed.length > 0 ? [{ sample, callset, changed }] : [];
    });
    return { started_at: null, ...provenance, ...fields, evaluator: scores.evaluator, breaks, rows: scores.rows };
  });
}

function undatedWarnings(runs: readonly PastRun[]): Problem[] {
  const { length } = runs.filter(({ started_at }) => started_at === null);
  const message = `No date is recorded for ${plural(length, "run")}. Such a run is listed, and is in no plot.`;
  return length > 0 ? [problem("history_undated", message, { hint: "Execute its plan again to get one." })] : [];
}
