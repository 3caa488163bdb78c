import type { KeyObject } from "node:crypto";
import pLimit from "p-limit";
import { type PlanDocument, parsePlan } from "../../comparison/plan/read.ts";
import { LAYOUT } from "../../comparison/run/layout.ts";
import { problemsOf } from "../../core/errors.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { evidenceProblems, readEvidence } from "../../evidence/verify.ts";
import { problem } from "../codes.ts";
import { scoredRunOf } from "../scored-run.ts";
import { type RunRecord, recordOf } from "./record.ts";

/** Enough to keep every core hashing when each folder holds one large file. */
const AT_ONCE = 16;
const SCORED_KINDS = ["comparison", "lockbox"];

/** What one folder, or one line of a branch, gave: a run, or why it does not verify, or why it has no scores. */
export interface Found {
  record?: RunRecord;
  faults?: readonly Problem[];
  warning?: Problem;
}

/** Verifies each folder. Evidence of a kind that never has scores, such as a WDL test's, is passed over. */
export function readFolders(host: Host, folders: readonly string[], key?: KeyObject): Promise<Found[]> {
  // Most runs share their plan, and checking its rules takes longer than all else.
  const plans = new Map<string, PlanDocument>();
  const parseOnce = (text: string, file: string) => {
    const plan = plans.get(text) ?? parsePlan(text, file);
    plans.set(text, plan);
    return plan;
  };
  return withProgress(host, `Verifying ${plural(folders.length, "folder")}`, undefined, (advance) => {
    const quiet = { ...host, progress: () => ({ advance, done() {} }) };
    return pLimit(AT_ONCE).map(folders, (folder) =>
      readFolder(quiet, folder, key, parseOnce).catch((error): Found => {
        host.signal.throwIfAborted();
        return { faults: problemsOf(error) };
      }),
    );
  });
}

async function readFolder(
  host: Host,
  file: string,
  key: KeyObject | undefined,
  parse: typeof parsePlan,
): Promise<Found> {
  const evidence = readEvidence(file);
  const { kind, succeeded, status, files } = evidence.manifest;
  if (!SCORED_KINDS.includes(kind)) return {};
  failIfAny((await evidenceProblems(host, evidence, { key })).filter(({ code }) => code !== "run_failed"));
  if (succeeded && files.some(({ path }) => path === LAYOUT.scores))
    return { record: recordOf(scoredRunOf(evidence, parse)) };
  return { warning: problem("history_unscored", `This run (${status}) gave no scores, and is left out.`, { file }) };
}
