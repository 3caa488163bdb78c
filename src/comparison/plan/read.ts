import { type Digest, digestOf } from "../../core/digest.ts";
import { type Document, parseDocument } from "../../core/document.ts";
import { decodeText, readBounded } from "../../core/files.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import type { Problem } from "../../core/problems.ts";
import type { Finding } from "./rules/finding.ts";
import { planFindings, planWarnings } from "./rules/index.ts";
import { type Plan, planSchema } from "./schema.ts";

/** A plan that keeps every rule. */
export interface PlanDocument extends Document<Plan> {
  digest: Digest;
  warnings: Problem[];
}

export interface PlanOptions {
  /** Lets hashes, contigs, versions and image digests be unfilled, for the commands that fill them in. */
  unpinned?: boolean;
}

export function readPlan(file: string, options?: PlanOptions): PlanDocument {
  return parsePlan(decodeText(readBounded(file, MAX_DOCUMENT_BYTES), file), file, options);
}

export function parsePlan(text: string, file: string, { unpinned = false }: PlanOptions = {}): PlanDocument {
  const document = parseDocument(text, file, planSchema, {
    unpinned,
    rules: (plan, locate, sound) => placed(planFindings(plan, sound, unpinned), locate),
  });
  return {
    ...document,
    digest: planDigest(document.value),
    warnings: placed(planWarnings(document.value), document.locate),
  };
}

/** Covers the plan as written, less `$schema`, and nothing of the machine. */
export function planDigest(plan: Plan): Digest {
  return digestOf({ ...plan, $schema: undefined });
}

export function placed(findings: readonly Finding[], locate: Document<unknown>["locate"]): Problem[] {
  return findings.map(([at, problem]) => ({ ...problem, ...locate(at) }));
}
