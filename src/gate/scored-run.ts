import { join } from "node:path";
import type * as z from "zod";
import { withColumns } from "../comparison/evaluation/policy.ts";
import { type PlanDocument, parsePlan } from "../comparison/plan/read.ts";
import { LAYOUT } from "../comparison/run/layout.ts";
import type { Digest } from "../core/digest.ts";
import { parseRecord } from "../core/document.ts";
import { decodeText } from "../core/files.ts";
import type { Host } from "../core/host.ts";
import { fail } from "../core/problems.ts";
import { problem as evidenceProblem } from "../evidence/codes.ts";
import { type Evidence, readEvidenceFile, verifyEvidence } from "../evidence/verify.ts";
import { type Scores, scoresSchema } from "../scoring/scores.ts";
import { problem } from "./codes.ts";

export interface ScoredRun {
  evidence: Evidence;
  plan: PlanDocument;
  scores: Scores;
}

/** A reader of many runs can give faster ones. */
export interface Parsers {
  plan: typeof parsePlan;
  scores: z.ZodType<Scores>;
}

const PARSERS: Parsers = { plan: parsePlan, scores: scoresSchema };

export async function readScoredRun(host: Host, dir: string, digest?: Digest): Promise<ScoredRun> {
  return scoredRunOf(await verifyEvidence(host, dir, { digest }));
}

/** Of evidence that has been verified. */
export function scoredRunOf(evidence: Evidence, parse = PARSERS): ScoredRun {
  const dir = evidence.root;
  const [planBytes, scoreBytes] = [LAYOUT.plan, LAYOUT.scores].map((path) => readEvidenceFile(evidence, path));
  if (!planBytes || !scoreBytes) {
    const hint = "Run `execute` on a plan whose evaluation has a `builtin` matcher, or declares its `scores`.";
    fail(problem("scores_missing", `The evidence (${evidence.manifest.status}) holds no scores.`, { file: dir, hint }));
  }
  const file = join(dir, LAYOUT.plan);
  const plan = parse.plan(decodeText(planBytes, file), file);
  if (plan.digest !== evidence.manifest.plan_digest)
    fail(
      evidenceProblem("manifest_invalid", "The plan in the evidence is not the one that the manifest names.", { file }),
    );
  const scores = parseScores(scoreBytes, join(dir, LAYOUT.scores), parse.scores);
  if ("samples" in scores) return { evidence, plan, scores };
  return { evidence, plan, scores: { ...scores, callsets: withColumns(plan.value, scores.callsets) } };
}

export function parseScores(bytes: Buffer, file: string, schema = PARSERS.scores): Scores {
  return parseRecord(decodeText(bytes, file), file, schema);
}
