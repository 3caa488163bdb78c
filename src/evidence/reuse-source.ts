import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Digest } from "../core/digest.ts";
import { readBounded } from "../core/files.ts";
import type { Host } from "../core/host.ts";
import { MiB } from "../core/limits.ts";
import { Failure, fail, failIfAny, type Problem } from "../core/problems.ts";
import type { Source } from "../execution/reuse/finished-steps.ts";
import { parseJournal } from "../execution/reuse/journal.ts";
import { problem } from "./codes.ts";
import { CHECKSUMS, COMPARISON_MANIFEST, FINISHED_STEPS, MANIFEST } from "./names.ts";
import { integrityProblems, readEvidence, readEvidenceFile } from "./verify.ts";

const MAX_JOURNAL_BYTES = 128 * MiB;
/** After one of these, even the steps that seemed to end well are in doubt. */
const TAINTS = ["protected_file_changed", "probe_failed"];

export interface ReuseSource extends Source {
  /** Null for a run that was killed, and so wrote none. */
  manifest_digest: Digest | null;
}

/** The steps that finished in earlier runs. A folder that cannot be trusted gives none, and a warning that says why. */
export async function readSources(host: Host, folders: readonly string[]) {
  const sources: ReuseSource[] = [];
  const warnings: Problem[] = [];
  for (const folder of folders) {
    if (!existsSync(folder)) {
      const details = { file: folder, hint: "Name the folder that an earlier run was given as --out." };
      fail(problem("reuse_missing", "The folder to reuse does not exist.", details));
    }
    try {
      sources.push(await readSource(host, realpathSync.native(folder)));
    } catch (error) {
      host.signal.throwIfAborted();
      if (!(error instanceof Failure)) throw error;
      const message = `Nothing is reused from this folder. ${error.problems[0]?.message}`;
      warnings.push(problem("reuse_refused", message, { file: folder }));
    }
  }
  return { sources, warnings };
}

async function readSource(host: Host, root: string): Promise<ReuseSource> {
  const names = readdirSync(root);
  const killed = ![COMPARISON_MANIFEST, MANIFEST, CHECKSUMS].some((name) => names.includes(name));
  const evidence = killed ? undefined : readEvidence(root);
  if (evidence) failIfAny(await integrityProblems(host, evidence));
  const taint = evidence?.manifest.problems.find(({ code }) => TAINTS.includes(code));
  if (taint) fail(problem("reuse_refused", taint.message));
  // With no manifest to hold the folder to, each step's own hashes are all that vouch for its files.
  const journal = evidence
    ? readEvidenceFile(evidence, FINISHED_STEPS, MAX_JOURNAL_BYTES)
    : names.includes(FINISHED_STEPS) && readBounded(join(root, FINISHED_STEPS), MAX_JOURNAL_BYTES, { noFollow: true });
  if (journal) return { root, manifest_digest: evidence?.digest ?? null, steps: parseJournal(journal.toString()) };
  const message = "It lists no finished step: none ended, its outputs were withheld, or a pull request made it.";
  return fail(problem("reuse_refused", message));
}
