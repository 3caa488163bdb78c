import type { KeyObject } from "node:crypto";
import * as z from "zod";
import { type PlanDocument, parsePlan } from "../../comparison/plan/read.ts";
import { LAYOUT } from "../../comparison/run/layout.ts";
import { problemsOf } from "../../core/errors.ts";
import { groupsOf } from "../../core/groups.ts";
import type { HashingHost } from "../../core/hash-files.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { MiB } from "../../core/limits.ts";
import { Pool, type Task } from "../../core/pool.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { evidenceProblems, readEvidence } from "../../evidence/verify.ts";
import { scoresSchema } from "../../scoring/scores.ts";
import { problem } from "../codes.ts";
import { type Parsers, scoredRunOf } from "../scored-run.ts";
import { type HistoryRecord, recordOf } from "./record.ts";

const MAX_BATCH = 50;
/** Any folder may hold large callsets, so each is worth a thread. */
const FOLDER_BYTES = 4 * MiB;
const SCORED_KINDS = ["comparison", "lockbox"];

/** What one folder, or one line of a branch, gave: a run, or why it does not verify, or why it has no scores. */
export interface Found {
  record?: HistoryRecord;
  faults?: readonly Problem[];
  warning?: Problem;
}

/** Verifies each folder. Evidence of a kind that never has scores, such as a WDL test's, is passed over. */
export function readFolders(host: Host, folders: readonly string[], key?: KeyObject): Promise<Found[]> {
  const size = Math.min(MAX_BATCH, Math.ceil(folders.length / host.pool.size));
  const batches = groupsOf(folders.entries(), ([index]) => Math.floor(index / size));
  return withProgress(host, `Verifying ${plural(folders.length, "folder")}`, undefined, async () => {
    const reading = batches.map((batch) =>
      host.pool.run(
        historyTask,
        { folders: batch.map(([, folder]) => folder), key },
        { bytes: FOLDER_BYTES * batch.length },
      ),
    );
    return (await gather(reading)).flat();
  });
}

/** Parsing takes longer than hashing does, so a thread gets whole folders. */
export const historyTask: Task<{ folders: string[]; key?: KeyObject }, Found[]> = {
  name: "history",
  async run({ folders, key }) {
    const thread = { pool: new Pool(1, new AbortController().signal), progress: () => ({ advance() {}, done() {} }) };
    const parse = quickParsers();
    const found: Found[] = [];
    for (const folder of folders)
      found.push(await readFolder(thread, folder, key, parse).catch((error) => ({ faults: problemsOf(error) })));
    return found;
  },
};

/** Most runs share their plan, whose rules are slow to check. Curves are most of the scores, and no history has them. */
function quickParsers(): Parsers {
  const plans = new Map<string, PlanDocument>();
  return {
    plan(text, file) {
      const plan = plans.get(text) ?? parsePlan(text, file);
      plans.set(text, plan);
      return plan;
    },
    scores: z.preprocess((written: object) => ({ ...written, curves: undefined }), scoresSchema),
  };
}

async function readFolder(host: HashingHost, file: string, key: KeyObject | undefined, parse: Parsers): Promise<Found> {
  const evidence = readEvidence(file);
  const { kind, succeeded, status, files } = evidence.manifest;
  if (!SCORED_KINDS.includes(kind)) return {};
  failIfAny((await evidenceProblems(host, evidence, { key })).filter(({ code }) => code !== "run_failed"));
  if (succeeded && files.some(({ path }) => path === LAYOUT.scores))
    return { record: recordOf(scoredRunOf(evidence, parse)) };
  return { warning: problem("history_unscored", `This run (${status}) gave no scores, and is left out.`, { file }) };
}
