import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readBounded } from "../core/files.ts";
import { MAX_RECORD_BYTES } from "../core/limits.ts";
import { canonicalPath } from "../core/paths.ts";
import { fail } from "../core/problems.ts";
import { compareText } from "../core/text.ts";
import { problem } from "./codes.ts";
import { CHECKSUMS, COMPARISON_MANIFEST, MANIFEST, SIGNATURE } from "./names.ts";

const PLAN = "plan.json";

/** The evidence folders at or under some folders, each once. One that has lost its manifest is among them. */
export function findEvidence(folders: readonly string[]): string[] {
  const found = folders.flatMap((folder) => {
    const within = search(canonicalPath(folder), folder);
    const details = { file: folder, hint: "Name a folder that was given as --out, or one above it." };
    return within.length > 0 ? within : fail(problem("manifest_missing", "No evidence lies here.", details));
  });
  return [...new Set(found)];
}

function search(folder: string, named?: string): string[] {
  const entries = readdirSync(named ?? folder, { withFileTypes: true });
  const has = (wanted: string) => entries.some(({ name }) => name === wanted);
  // Many other things are called manifest.json, or have checksums.
  const isEvidence =
    has(COMPARISON_MANIFEST) ||
    has(SIGNATURE) ||
    (has(MANIFEST) ? named || has(CHECKSUMS) || has(PLAN) : has(CHECKSUMS) && listsManifest(folder));
  if (isEvidence) return [folder];
  return entries
    .filter((it) => it.isDirectory() && !/^\.|^node_modules$/.test(it.name))
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap(({ name }) => search(join(folder, name)));
}

function listsManifest(folder: string): boolean {
  const listed = String(readBounded(join(folder, CHECKSUMS), MAX_RECORD_BYTES));
  return [MANIFEST, COMPARISON_MANIFEST].some((name) => listed.includes(`  ${name}\n`));
}
