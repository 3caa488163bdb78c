import { join } from "node:path";
import { readBounded } from "../../core/files.ts";
import { MAX_RECORD_BYTES } from "../../core/limits.ts";
import { type Evidence, readEvidenceFile } from "../../evidence/verify.ts";
import { tailOf } from "../../execution/supervisor/capture.ts";
import type { TaskRecord } from "../../wdl/engine/records.ts";
import { type Suite, type TestPlan, testPlanSchema } from "../../wdl/fixtures/testing/schema.ts";

const PLAN = "plan.json";
/** Of a case's tasks, the last few say enough. */
const SHOWN_LOGS = 3;

export const stderrPath = ({ logs }: TaskRecord): string => `${logs}/stderr.txt`;

export function hasFailed({ problem }: TaskRecord): boolean {
  return problem !== undefined && problem !== "cancelled";
}

export function testedDraft(evidence: Evidence): TestPlan["draft"] {
  return draftIn(readEvidenceFile(evidence, PLAN));
}

/** The draft that a folder which does not verify may have tested. It can cast doubt on a pass, and show nothing. */
export function claimedDraft(folder: string): TestPlan["draft"] {
  try {
    return draftIn(readBounded(join(folder, PLAN), MAX_RECORD_BYTES, { noFollow: true }));
  } catch {
    return undefined;
  }
}

function draftIn(plan: Buffer | undefined): TestPlan["draft"] {
  return testPlanSchema.parse(JSON.parse(String(plan))).draft;
}

/** The end of standard error in each failed case, by the log's path: of the tasks that failed, or else of any. */
export function stderrTails(evidence: Evidence, { cases }: Suite): Record<string, string> {
  const sizes = new Map(evidence.manifest.files.map(({ path, size }) => [path, size]));
  const paths = cases
    .filter(({ status }) => status === "failed")
    .flatMap(({ tasks }) =>
      (tasks.some(hasFailed) ? tasks.filter(hasFailed) : tasks)
        .map(stderrPath)
        .filter((path) => sizes.get(path))
        .slice(-SHOWN_LOGS),
    );
  return Object.fromEntries(
    paths.flatMap((path) => {
      const log = readEvidenceFile(evidence, path, sizes.get(path));
      const tail = log && tailOf(log);
      return tail ? [[path, tail]] : [];
    }),
  );
}
