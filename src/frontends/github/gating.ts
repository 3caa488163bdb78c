import * as z from "zod";
import gateCommand, { gateAndReport } from "../../commands/comparison/gate.ts";
import { defineCommand } from "../../commands/define.ts";
import { basisOf } from "../../comparison/evaluation/policy.ts";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import type { Digest } from "../../core/digest.ts";
import { listFolder } from "../../core/tree.ts";
import type { Review } from "../../gate/review/pull-request.ts";
import { differences } from "../../scoring/scores.ts";
import { uploadFiles } from "./artifacts.ts";
import { findBaseline } from "./baseline.ts";
import type { Job } from "./define.ts";
import { runArtifactName } from "./evidence.ts";
import { reviewInputs } from "./review-inputs.ts";

export const gateInputs = {
  ...reviewInputs,
  baseline: z
    .string()
    .optional()
    .describe("An earlier run's evidence folder. In a pull request, the default is the base commit's artifact."),
  report: z
    .string()
    .optional()
    .describe("A new folder for the verdict and its HTML and JUnit reports. The default is a temporary one."),
};

export const gateOutputs = {
  verdict: "`PASS` or `FAIL`.",
  report: "The folder that holds `report.html`, `junit.xml` and `verdict.json`.",
};

export interface Gating extends z.output<z.ZodObject<typeof gateInputs>> {
  dir: string;
  plan: PlanDocument;
  review?: Review;
  policy?: PlanDocument;
  expect?: Digest;
  /** The name under which runs of this plan upload their evidence. */
  artifact?: string;
  upload: boolean;
  retention_days?: number;
}

/** Judges evidence as `gate` does, with what only a workflow knows: the base commit, its baseline and the event. */
export async function runGate(job: Job, gating: Gating): Promise<void> {
  const { dir, review, expect, plan, policy = review?.policy } = gating;
  const artifact = gating.artifact ?? runArtifactName(plan.value.run_id);
  const out = gating.report ?? job.tempPath("report");
  const { baseline, notes } = await chooseBaseline(job, gating, artifact);
  const command = defineCommand({
    ...gateCommand,
    run: (_, host) =>
      gateAndReport(host, dir, out, {
        ...{ baseline, policy, expect, notes },
        samePlan: gating.policy !== undefined,
        review: review?.checks,
        isBaseline: host.env.GITHUB_EVENT_NAME === "push",
      }),
  });
  job.output("verdict", "FAIL");
  if (!(await job.call(command, { dir })).output) return;
  job.output("report", out);
  const files = new Map(listFolder(out).map((name) => [name, `${out}/${name}`]));
  if (gating.upload)
    await uploadFiles(job, { name: `${artifact}-report`, files, retentionDays: gating.retention_days });
}

async function chooseBaseline(
  job: Job,
  { baseline, review, plan, token }: Gating,
  artifact: string,
): Promise<{ baseline?: string; notes: string[] }> {
  const notes =
    review && !review.base ? ["This plan is new in the pull request, so it is judged by its own thresholds."] : [];
  if (baseline || !review?.base) return { baseline, notes };
  const changed = differences(basisOf(review.base.value), basisOf(plan.value));
  const found =
    changed.length > 0
      ? { absent: `the base commit has another ${changed.join(" and ")}` }
      : await findBaseline(job, review, artifact, token);
  if ("run" in found)
    return { baseline: found.dir, notes: [`The baseline is the artifact of run ${found.run}, at the base commit.`] };
  return { notes: [`No run of the base commit is compared: ${found.absent}.`] };
}
