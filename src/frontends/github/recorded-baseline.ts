import { dirname } from "node:path";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import type { Host } from "../../core/host.ts";
import { parseVerifyingKey } from "../../evidence/signing-keys.ts";
import { historyStore, readBranch } from "../../gate/history/branch.ts";
import type { HistoryRecord } from "../../gate/history/record.ts";
import { runArtifactName } from "./evidence.ts";
import { withToken } from "./git.ts";
import { Repository } from "./repository.ts";

export const HISTORY_KEY_FILE = ".github/benchlock-history.pub";

export interface RecordQuery {
  base: PlanDocument;
  artifact: string;
  token?: string;
  history_branch: string;
}

/** Only an artifact with a name of its own tells one job's runs from another's. An ID is no name. */
export function recordedJob(runId: string, artifact: string | undefined): string | undefined {
  return artifact === runArtifactName(runId) || /^\d*$/.test(artifact ?? "") ? undefined : artifact;
}

/**
 * The runs of a commit in the history, newest first; undefined when the commit holds no key. Anyone who may push can
 * write to the branch, so a line counts only when it is signed with the key of that very commit.
 */
export async function recordedRuns(
  given: Host,
  { base, artifact, token, history_branch }: RecordQuery,
  commit: string,
): Promise<HistoryRecord[] | undefined> {
  const host = withToken(given, token);
  const repository = new Repository(host, dirname(base.file));
  await repository.fetch(commit);
  const pem = await repository.read(commit, HISTORY_KEY_FILE);
  if (!pem) return undefined;
  const { run_id } = base.value;
  const store = historyStore(host, repository.root, history_branch);
  const job = recordedJob(run_id, artifact);
  return (await readBranch(store, parseVerifyingKey(String(pem)), commit))
    .flatMap(({ record }) => record ?? [])
    .filter((it) => it.provenance?.commit === commit && it.run_id === run_id && it.job === job)
    .reverse();
}
