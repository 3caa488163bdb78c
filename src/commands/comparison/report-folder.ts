import { problem } from "../../core/codes.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { requireEmptyFolder } from "../../core/tree.ts";

/** A report inside an evidence folder would make it fail verification, and an old one could pass for this run's. */
export function requireReportFolder(out: string, evidence: readonly (string | undefined)[]): void {
  if (evidence.some((folder) => folder !== undefined && isWithin(canonicalPath(folder), canonicalPath(out))))
    fail(problem("usage", "Reports go outside the evidence folder.", { file: out, hint: "Name a folder beside it." }));
  requireEmptyFolder(out);
}
