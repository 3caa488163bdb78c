import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { problem as ownProblem } from "../../authoring/codes.ts";
import { keptTestsFolder } from "../../authoring/testing.ts";
import { type Host, withProgress } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { compareText, plural } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import { MANIFEST, WORK } from "../../evidence/names.ts";
import { listRuns, openRunsRoot } from "../../wdl/runs/history.ts";
import { RUN_ID } from "../../wdl/runs/record.ts";
import type { Settings } from "../../wdl/settings.ts";
import { type Entry, type EntryOptions, evidenceEntry, runEntry } from "./entries.ts";

/** Enough to keep every core hashing when each folder holds one large file. */
const AT_ONCE = 16;

type Reader = [folder: string, read: () => Promise<Entry>];

/** The owner's runs and kept tests, then the given evidence: newest first, and each once. */
export async function readEntries(
  host: Host,
  settings: Settings,
  given: readonly string[],
  options: EntryOptions,
): Promise<{ entries: Entry[]; problems: Problem[]; warnings: Problem[] }> {
  const root = settings.runs_root && existsSync(settings.runs_root) ? openRunsRoot(settings) : undefined;
  const { runs, problems } = root ? await listRuns(host, root) : { runs: [], problems: [] };
  const tests = root ? keptTests(keptTestsFolder(root.path, host.owner)) : [];
  const warnings: Problem[] = [];
  const label = `Verifying ${plural(runs.length + tests.length + given.length, "folder")}`;
  const entries = await withProgress(host, label, undefined, (advance) => {
    const quiet = { ...host, progress: () => ({ advance, done() {} }) };
    const readers: Reader[] = [
      ...runs.map((run): Reader => [run.folder, () => runEntry(quiet, run, options)]),
      ...tests.map((folder): Reader => [folder, () => keptEntry(quiet, folder, options)]),
      ...given.map((folder, index): Reader => [folder, () => givenEntry(quiet, folder, index, options)]),
    ];
    return pLimit(AT_ONCE).map(readers, async ([file, read]) => {
      const entry = await read();
      if (entry.verification === "failed")
        warnings.push(
          ownProblem(
            "center_unverified",
            `This evidence, shown as ${entry.id}, does not verify: ${entry.faults.join(", ")}.`,
            { file },
          ),
        );
      return entry;
    });
  });
  return {
    entries: withoutCopies(entries).sort(newestFirst),
    problems,
    warnings,
  };
}

/** Where the evidence does not tell which came last, a failure is taken to have, so that no pass hides it. */
function newestFirst(a: Entry, b: Entry): number {
  return compareText(b.started_at ?? "", a.started_at ?? "") || Number(a.succeeded) - Number(b.succeeded);
}

/** A test that is still going, or was killed, still has its private folder, and no result. */
function keptTests(folder: string): string[] {
  return listFolder(folder)
    .filter((name) => RUN_ID.test(name) && !isUnfinished(join(folder, name)))
    .map((name) => join(folder, name));
}

function isUnfinished(folder: string): boolean {
  const names = listFolder(folder);
  return names.includes(WORK) && !names.includes(MANIFEST);
}

async function keptEntry(host: Host, folder: string, options: EntryOptions): Promise<Entry> {
  const id = basename(folder);
  const started_at = id.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3T$4:$5:$6.000Z");
  const entry = await evidenceEntry(host, folder, id, options);
  return { ...entry, started_at: entry.started_at ?? started_at };
}

/** It goes by its digest, so that its address outlasts a rebuild and tells nothing of its folder. */
async function givenEntry(host: Host, folder: string, index: number, options: EntryOptions): Promise<Entry> {
  const entry = await evidenceEntry(host, folder, `unverified-${index + 1}`, options);
  if (entry.verification === "failed") return entry;
  return { ...entry, id: `${entry.manifest_digest?.slice(-16)}${entry.verification === "partial" ? "-partial" : ""}` };
}

/** A damaged copy is kept beside a sound one, so that neither hides the other. */
function withoutCopies(entries: readonly Entry[]): Entry[] {
  const seen = new Set<string>();
  return entries.filter(({ id, manifest_digest = id, verification, inHistory }) => {
    const before = seen.size;
    return seen.add(`${manifest_digest} ${verification}`).size > before || inHistory;
  });
}
