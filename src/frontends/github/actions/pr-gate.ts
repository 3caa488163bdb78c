import * as z from "zod";
import { locationOptions } from "../../../commands/comparison/options.ts";
import validate from "../../../commands/comparison/validate.ts";
import { sandboxOptions } from "../../../commands/options.ts";
import wdlCheck from "../../../commands/wdl/check.ts";
import wdlTest from "../../../commands/wdl/test.ts";
import { selectAll, slotsOf } from "../../../comparison/inputs/selection.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import { resolvePlan } from "../../../comparison/plan/resolve.ts";
import { problem } from "../../../core/codes.ts";
import { fail, failIfAny } from "../../../core/problems.ts";
import { problemsOfChecks } from "../../../gate/checks.ts";
import { deletionChecks } from "../../../gate/review/pull-request.ts";
import { compare } from "../comparing.ts";
import { defineAction } from "../define.ts";
import { gateInputs } from "../gating.ts";
import { pullImages } from "../images.ts";
import { expandPatterns } from "../patterns.ts";
import { readBase } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";
import { setUp } from "../setup.ts";

const patterns = (description: string) => z.array(z.string()).default([]).describe(`${description}, one a line.`);

export default defineAction({
  description:
    "Everything that a pull request needs: validate plans, check and test WDL, run comparisons and gate on them",
  input: z.strictObject({
    plans: patterns("Plans to execute and gate: files or patterns"),
    wdl: patterns("WDL to check: files, folders or patterns"),
    fixtures: patterns("Fixtures to test: files, folders or patterns"),
    ...wdlTest.input.pick({ config: true, images: true }).shape,
    ...locationOptions,
    ...sandboxOptions,
    ...reviewInputs,
    baseline_wait: gateInputs.baseline_wait,
  }),
  outputs: { verdict: "`PASS` when every part passed, and otherwise `FAIL`." },
  startsTools: true,
  // Every part runs even after another has failed, so that one push shows all that is wrong.
  async run(input, job) {
    job.output("verdict", "FAIL");
    if (input.plans.length + input.wdl.length + input.fixtures.length === 0) {
      fail(problem("usage", "Give at least one of the inputs plans, wdl and fixtures."));
    }
    if (input.wdl.length + input.fixtures.length > 0) await job.attempt(() => setUp(job, "auto"));
    if (input.wdl.length > 0) {
      await job.attempt(async () =>
        job.call(wdlCheck, { config: input.config, sources: await expandPatterns(input.wdl) }),
      );
    }
    if (input.fixtures.length > 0) {
      await job.attempt(async () => {
        const fixtures = await expandPatterns(input.fixtures);
        if (await pullImages(job, input, fixtures))
          await job.call(wdlTest, { ...input, fixtures, yes: true, out: job.tempPath("fixtures") });
      });
    }
    await job.attempt(async () => {
      if (input.plans.length === 0) {
        const at = await readBase(job.host, ".", input);
        return failIfAny(problemsOfChecks(at ? deletionChecks(at) : []));
      }
      const { output } = await job.call(validate, { plan: await expandPatterns(input.plans) }, { quiet: true });
      for (const { plan } of validate.output.parse(output).plans) {
        const slots = slotsOf(selectAll(resolvePlan(readPlan(plan))));
        const slot = Object.fromEntries(Object.entries(input.slot).filter(([name]) => slots.includes(name)));
        await job.attempt(() => compare(job, { ...input, plan, slot, upload: false }));
      }
    });
    job.output("verdict", job.failed() ? "FAIL" : "PASS");
  },
});
