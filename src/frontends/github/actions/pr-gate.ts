import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { locationOptions } from "../../../commands/comparison/options.ts";
import validate from "../../../commands/comparison/validate.ts";
import { sandboxOptions } from "../../../commands/options.ts";
import wdlCheck from "../../../commands/wdl/check.ts";
import wdlTest from "../../../commands/wdl/test.ts";
import { ownSlots } from "../../../comparison/inputs/selection.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import { resolvePlan } from "../../../comparison/plan/resolve.ts";
import { problem } from "../../../core/codes.ts";
import { fail, failIfAny } from "../../../core/problems.ts";
import { problemsOfChecks } from "../../../gate/checks.ts";
import { deletionChecks } from "../../../gate/review/pull-request.ts";
import { uploadFiles } from "../artifacts.ts";
import { openCheckout } from "../checkout.ts";
import { compare, compareInputs } from "../comparing.ts";
import { defineAction, type Job } from "../define.ts";
import { callAndUpload, evidenceInputs, fixturesArtifactName, runArtifactName } from "../evidence.ts";
import { gateInputs } from "../gating.ts";
import { pullImages } from "../images.ts";
import { expandPatterns } from "../patterns.ts";
import { readBase } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";
import { setUp } from "../setup.ts";

const patterns = (description: string) => z.array(z.string()).default([]).describe(`${description}, one a line.`);

const inputSchema = z.strictObject({
  plans: patterns("Plans to execute and gate: files or patterns"),
  wdl: patterns("WDL to check: files, folders or patterns"),
  fixtures: patterns("Fixtures to test: files, folders or patterns"),
  only_changed: z
    .boolean()
    .default(false)
    .describe("In a pull request, run only the fixtures' cases that it affects. Other events run them all."),
  ...wdlTest.input.pick({ config: true, images: true }).shape,
  ...locationOptions,
  ...sandboxOptions,
  ...reviewInputs,
  reuse: compareInputs.shape.reuse,
  baseline_wait: gateInputs.baseline_wait,
  history_branch: gateInputs.history_branch,
  upload: evidenceInputs.upload,
  retention_days: evidenceInputs.retention_days,
  artifact_suffix: z.string().default("").describe("Ends each artifact's name. Each job of a matrix needs its own."),
});

type Input = z.output<typeof inputSchema>;

/** The folders that hold each part's evidence and reports. */
interface Kept {
  out: string;
  report: string;
}

export default defineAction({
  description:
    "Everything that a pull request needs: validate plans, check and test WDL, run comparisons and gate on them",
  input: inputSchema,
  outputs: {
    verdict: "`PASS` when every part passed, and otherwise `FAIL`.",
    out: "The folder that holds the evidence: the fixtures' in `fixtures`, and each plan's in `plans/RUN_ID`.",
    report: "The folder that holds `fixtures/junit.xml`, and each gate's reports in `plans/RUN_ID`.",
  },
  startsTools: true,
  // Every part runs even after another has failed, so that one push shows all that is wrong.
  async run(input, job) {
    job.output("verdict", "FAIL");
    if (input.plans.length + input.wdl.length + input.fixtures.length === 0) {
      fail(problem("usage", "Give at least one of the inputs plans, wdl and fixtures."));
    }
    const kept = { out: job.tempPath("evidence"), report: job.tempPath("report") };
    for (const folder of Object.values(kept)) mkdirSync(folder);
    if (input.wdl.length + input.fixtures.length > 0) await job.attempt(() => setUp(job, "auto"));
    if (input.wdl.length > 0) {
      await job.attempt(async () =>
        job.call(wdlCheck, { config: input.config, sources: await expandPatterns(input.wdl) }),
      );
    }
    if (input.fixtures.length > 0) await job.attempt(() => testFixtures(job, input, kept));
    await job.attempt(() => comparePlans(job, input, kept));
    job.output("out", kept.out);
    job.output("report", kept.report);
    job.output("verdict", job.failed() ? "FAIL" : "PASS");
  },
});

async function testFixtures(job: Job, input: Input, kept: Kept): Promise<void> {
  const fixtures = await expandPatterns(input.fixtures);
  const base = input.only_changed ? await openCheckout(job.host, fixtures[0] ?? ".", input) : undefined;
  if (!(await pullImages(job, input, fixtures))) return;
  const junit = join(kept.report, "fixtures", "junit.xml");
  const given = { ...input, fixtures, changed: base?.commit, yes: true, junit, out: join(kept.out, "fixtures") };
  const nameOf = (output: Record<string, unknown>) => fixturesArtifactName(output) + input.artifact_suffix;
  const { output } = await callAndUpload(job, wdlTest, given, nameOf);
  if (!output?.manifest_digest || !input.upload || job.host.signal.aborted) return;
  const files = new Map([["junit.xml", junit]]);
  await uploadFiles(job, { name: `${nameOf(output)}-report`, files, retentionDays: input.retention_days });
}

/** The map of `images` is the fixtures' alone. */
async function comparePlans(job: Job, { images: _, ...input }: Input, kept: Kept): Promise<void> {
  if (input.plans.length === 0) {
    const at = await readBase(job.host, ".", input);
    return failIfAny(problemsOfChecks(at ? deletionChecks(at) : []));
  }
  const { output } = await job.call(validate, { plan: await expandPatterns(input.plans) }, { quiet: true });
  const seen: string[] = [];
  for (const { plan } of validate.output.parse(output).plans) {
    const document = readPlan(plan);
    const slot = ownSlots(resolvePlan(document), input.slot);
    const { run_id } = document.value;
    seen.push(run_id);
    const count = seen.filter((it) => it === run_id).length;
    const name = count === 1 ? run_id : `${run_id}+${count}`;
    const places = { out: join(kept.out, "plans", name), report: join(kept.report, "plans", name) };
    const artifact_name = runArtifactName(name) + input.artifact_suffix;
    await job.attempt(() => compare(job, { ...input, ...places, plan, slot, artifact_name }));
  }
}
