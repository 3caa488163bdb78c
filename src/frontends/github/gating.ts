import * as z from "zod";
import gateCommand from "../../commands/comparison/gate.ts";
import { gateAndReport } from "../../commands/comparison/reports.ts";
import { defineCommand } from "../../commands/define.ts";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import type { Digest } from "../../core/digest.ts";
import { listFolder } from "../../core/tree.ts";
import { HISTORY_BRANCH } from "../../gate/history/branch.ts";
import type { Review } from "../../gate/review/pull-request.ts";
import { uploadFiles } from "./artifacts.ts";
import { type Baseline, findBaseline, type Upload } from "./baseline.ts";
import type { Job } from "./define.ts";
import { isTrustedEvent } from "./event.ts";
import { runArtifactName } from "./evidence.ts";
import { reviewInputs } from "./review-inputs.ts";

export const gateInputs = {
  ...reviewInputs,
  baseline: z
    .string()
    .optional()
    .describe("An earlier run's evidence folder. In a pull request, the default is the base commit's artifact."),
  baseline_wait: z
    .number()
    .min(0)
    .default(30)
    .describe("How many minutes a `max_drop` waits for a run of the base commit that has not ended."),
  history_branch: z
    .string()
    .min(1)
    .default(HISTORY_BRANCH)
    .describe("Gives the baseline when its artifact is gone, if the base commit has `.github/benchlock-history.pub`."),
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
  /** The outcome of an earlier look for the baseline. */
  found?: Upload;
  expect?: Digest;
  /** The name under which runs of this plan upload their evidence. */
  artifact?: string;
  sign_key?: string;
  upload: boolean;
  retention_days?: number;
}

/** Judges evidence as `gate` does, with what only a workflow knows: the base commit, its baseline and the event. */
export async function runGate(job: Job, gating: Gating): Promise<void> {
  const { dir, review, expect, plan, policy = review?.policy } = gating;
  const artifact = gating.artifact ?? runArtifactName(plan.value.run_id);
  const out = gating.report ?? job.tempPath("report");
  const { dir: baseline, recorded, note } = await chooseBaseline(job, gating, artifact);
  const command = defineCommand({
    ...gateCommand,
    run: (_, host) =>
      gateAndReport(host, dir, out, {
        ...{ baseline, recorded, policy, expect, notes: note ? [note] : [] },
        sign_key: gating.sign_key,
        samePlan: gating.policy !== undefined,
        review: review?.checks,
        isBaseline: !review && isTrustedEvent(host.env.GITHUB_EVENT_NAME),
      }),
  });
  job.output("verdict", "FAIL");
  if (!(await job.call(command, { dir })).output) return;
  await publishReports(job, out, artifact, gating);
}

/** Beside the `artifact` of the evidence. */
export async function publishReports(
  job: Job,
  out: string,
  artifact: string,
  { upload, retention_days: retentionDays }: Pick<Gating, "upload" | "retention_days">,
): Promise<void> {
  job.output("report", out);
  const files = new Map(listFolder(out).map((name) => [name, `${out}/${name}`]));
  if (upload) await uploadFiles(job, { name: `${artifact}-report`, files, retentionDays });
}

async function chooseBaseline(job: Job, gating: Gating, artifact: string): Promise<Partial<Baseline>> {
  const { baseline: dir, baseline_wait, review, policy = review?.policy } = gating;
  if (!review) return { dir };
  const { base, commit } = review;
  if (!base) return { dir, note: "This plan is new in the pull request, so it is judged by its own thresholds." };
  // Without a max_drop, a baseline only lists the variants that were lost, and that is worth no wait.
  const minutes = policy?.value.gate?.thresholds?.some((it) => "max_drop" in it) ? baseline_wait : 0;
  return dir ? { dir } : findBaseline(job, { ...gating, base, commit, artifact, minutes });
}
