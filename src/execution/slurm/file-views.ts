import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import type { Problem } from "../../core/problems.ts";
import { liveTree } from "../../isolation/live-tree.ts";
import { settles } from "../../isolation/processes.ts";
import type { Step } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";

/**
 * How one machine sees some paths. Another waits until it sees the same: a network file system shows changes late, and
 * a path that is not shared may hold another file than the one that was hashed.
 */
export type FileView = Record<string, string>;

export function inputsOf({ readOnly, writable }: Step): FileView {
  return { ...viewOf(readOnly.map(sourceOf), stampOf), ...viewOf(writable.map(sourceOf), listingOf) };
}

export function outputsOf({ writable, logFile, stdoutFile = logFile }: Step): FileView {
  return viewOf([...writable.map(sourceOf), logFile, stdoutFile], listingOf);
}

/** Waits until `look` gives `expected`. Otherwise, says which path stayed different. */
export async function awaitView(
  { label }: Step,
  expected: FileView,
  look: () => FileView,
  seconds: number,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  let file: string | undefined;
  await settles(() => {
    const seen = look();
    file = Object.keys(expected).find((path) => seen[path] !== expected[path]);
    return file === undefined || signal.aborted;
  }, seconds * 1000);
  return file === undefined ? undefined : notShared(label, file);
}

export function notShared(label: string, file: string): Problem {
  return problem("files_not_shared", `${label} has a file that its node and the submitting machine do not see alike.`, {
    file,
    hint: "Keep inputs, tools and the output folder on a shared file system. For a slow one, raise the setting `slurm.file_wait_seconds`.",
  });
}

const sourceOf = ({ source }: { source: string }) => source;

function viewOf(paths: readonly string[], describe: (path: string) => string): FileView {
  return Object.fromEntries(paths.map((path) => [path, existsSync(path) ? describe(path) : "absent"]));
}

/** A read-only folder may be a whole software tree, so it is not walked. */
function stampOf(path: string): string {
  const stats = statSync(path);
  return stats.isDirectory() ? "folder" : `${stats.size} ${Math.floor(stats.mtimeMs / 1000)}`;
}

function listingOf(root: string): string {
  const lines = Array.from(
    liveTree(root),
    ({ path, stats }) => `${path.toString("latin1")}\0${stats.isFile() ? stats.size : ""}`,
  );
  return createHash("sha256").update(lines.sort().join("\0")).digest("hex");
}
