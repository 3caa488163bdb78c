import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { liveTree } from "../../isolation/live-tree.ts";
import type { Step } from "../../isolation/spec.ts";

/**
 * Notes what a step's writable folders hold. The returned function puts them back so, and moves what a broken-off job
 * wrote into `aside`. It refuses when that job changed a file of an earlier step's, which cannot be had again.
 */
export function noteStart(step: Step): (aside: string) => boolean {
  const areas = step.writable.map(({ source }) => ({ source, entries: [...liveTree(source)] }));
  return (aside) => {
    if (!areas.every(({ entries }) => entries.every(isIntact))) return false;
    // The folders are made anew, since a job on a lost node may still be writing into the old ones.
    for (const { source, entries } of areas) {
      const old = join(fs.mkdtempSync(join(aside, "broken-off-")), "files");
      fs.renameSync(source, old);
      for (const { path, stats } of entries) {
        if (stats.isDirectory()) fs.mkdirSync(path, { mode: stats.mode });
        else fs.renameSync(Buffer.concat([Buffer.from(old), path.subarray(Buffer.byteLength(source))]), path);
      }
    }
    emptyLogs(step);
    return true;
  };
}

function isIntact({ path, stats }: { path: Buffer; stats: fs.Stats }): boolean {
  const now = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stats.isDirectory()) return now?.isDirectory() === true;
  return now?.ino === stats.ino && now.size === stats.size && now.mtimeMs === stats.mtimeMs;
}

/** A step has its logs even when its job never starts. */
export function emptyLogs({ logFile, stdoutFile = logFile }: Step): void {
  for (const file of new Set([logFile, stdoutFile])) {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, "");
  }
}
