import { parentsOf } from "../core/paths.ts";
import type { Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { type TreeEntry, walkTree } from "../core/tree.ts";
import { problem } from "./codes.ts";

export interface Inventory {
  /** Expected paths that are there, as whatever kind of entry. */
  present: TreeEntry[];
  missing: string[];
  /** A folder stands for itself only when it is empty. */
  unexpected: TreeEntry[];
}

/** Holds everything under a folder against the paths expected there. */
export function takeInventory(root: string, expected: readonly string[]): Inventory {
  const wanted = new Set(expected);
  const entries = [...walkTree(root)];
  const found = new Set(entries.map(({ path }) => path));
  const folders = new Set([...wanted, ...found].flatMap(parentsOf));
  return {
    present: entries.filter(({ path }) => wanted.has(path)),
    missing: expected.filter((path) => !found.has(path)),
    unexpected: entries.filter(({ path, kind }) => !wanted.has(path) && !(kind === "folder" && folders.has(path))),
  };
}

/** What is wrong with one entry as a tool's output: only a regular file with a single name will do. */
export function outputEntryProblems({ path, kind, stats }: TreeEntry): Problem[] {
  const hint = "Have the tool write a regular file of its own there.";
  if (kind === "symlink") return [problem("output_symlink", `The output ${quote(path)} is a symbolic link.`, { hint })];
  if (kind !== "file") return [problem("output_special", `The output ${quote(path)} is not a regular file.`, { hint })];
  return stats.nlink > 1 ? [problem("output_hard_link", `The output ${quote(path)} is a hard link.`, { hint })] : [];
}

/** Every way in which a folder of outputs differs from exactly the declared regular files. */
export function outputProblems(root: string, declared: readonly string[], writer: string): Problem[] {
  const { present, missing, unexpected } = takeInventory(root, declared);
  const names = unexpected.map(({ path }) => path);
  const undeclared = problem(
    "output_undeclared",
    `${writer} wrote entries that the plan does not declare (${names.length}).`,
    {
      // A tool chooses these names, and can put anything that it read into them.
      excerpt: names
        .slice(0, 20)
        .map((name) => quote(name))
        .join("\n"),
      hint: "Declare each under `outputs`, or write to ${scratch} and name what you keep under `collect`.",
    },
  );
  return [
    ...missing.map((path) =>
      problem("output_missing", `${writer} did not write the declared output ${quote(path)}.`, {
        hint: "Check the name against what the tool writes.",
      }),
    ),
    ...(names.length > 0 ? [undeclared] : []),
    ...present.flatMap(outputEntryProblems),
  ];
}
