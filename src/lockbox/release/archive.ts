import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";
import { formatDocument } from "../../core/document.ts";
import { MiB } from "../../core/limits.ts";
import type { Problem } from "../../core/problems.ts";

/** Where, in the private folder, the evaluation writes its own evidence. */
export const INNER_EVIDENCE = "evidence";

/**
 * Packs an evaluation's evidence and its problems in full, and returns the archive. The names, number, sizes and hashes
 * of an evaluator's files depend on the truth, so all go inside, and the archive is padded to a power of two.
 */
export function packEvaluation(folder: string, problems: readonly Problem[]): string {
  const file = join(folder, "evaluation.tar");
  writeFileSync(join(folder, "problems.json"), formatDocument(problems));
  create({ file, cwd: folder, sync: true, portable: true, strict: true }, [INNER_EVIDENCE, "problems.json"]);
  truncateSync(file, Math.max(MiB, 2 ** Math.ceil(Math.log2(statSync(file).size))));
  return file;
}
