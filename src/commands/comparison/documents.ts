import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { problem } from "../../core/codes.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { canonicalPath } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { listFolder } from "../../core/tree.ts";
import { CHECKSUMS, COMPARISON_MANIFEST, MANIFEST, WORK } from "../../evidence/names.ts";

/** These count even when they are broken, so that their mistakes are reported. */
const USUAL_NAMES = ["fixture.json", "bundle.json", "plan.json"];
/** What evidence holds, finished or under way. It has a copy of its plan. */
const EVIDENCE_MARKS = [[COMPARISON_MANIFEST], [MANIFEST, CHECKSUMS], [WORK]];

/** Each given file, and for each folder the documents in it or, where it has none, those of the folders below. */
export function documentsAt(paths: readonly string[], schemas: readonly string[]): string[] {
  const files = paths.flatMap((path) => {
    const found = statSync(path).isDirectory() ? documentsIn(path, schemas) : [path];
    const details = { file: path, hint: "Evidence is passed over, since it must not change." };
    return found.length > 0 ? found : fail(problem("usage", "The folder holds no plan, bundle or fixture.", details));
  });
  return [...new Map(files.map((file) => [canonicalPath(file), file])).values()];
}

function documentsIn(folder: string, schemas: readonly string[]): string[] {
  if (EVIDENCE_MARKS.some((names) => names.every((name) => existsSync(join(folder, name))))) return [];
  const names = listFolder(folder).filter((name) => !name.startsWith(".") && name !== "node_modules");
  const documents = names.filter((name) => USUAL_NAMES.includes(name) || namesSchema(join(folder, name), schemas));
  if (documents.length > 0) return documents.map((name) => join(folder, name));
  const folders = names.map((name) => join(folder, name)).filter((path) => lstatSync(path).isDirectory());
  return folders.flatMap((path) => documentsIn(path, schemas));
}

function namesSchema(file: string, schemas: readonly string[]): boolean {
  const stats = file.endsWith(".json") ? statSync(file, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || stats.size > MAX_DOCUMENT_BYTES) return false;
  return schemas.includes(/"schema"\s*:\s*"([^"]*)"/.exec(readFileSync(file, "utf8"))?.[1] ?? "");
}
