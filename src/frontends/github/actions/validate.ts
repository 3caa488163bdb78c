import validate from "../../../commands/comparison/validate.ts";
import { keyOf } from "../../../comparison/run/layout.ts";
import { refuseBaseCheckout } from "../checkout.ts";
import { defineAction } from "../define.ts";
import { expandPatterns } from "../patterns.ts";

export default defineAction({
  description: validate.summary,
  input: validate.input.extend({ plan: validate.input.shape.plan.describe("Plan files or patterns, one a line.") }),
  outputs: {
    status: "`PROTOCOL_VALID_NOT_EXECUTED`, or a status that ends in `FAILED`.",
    "plan-digest": "The plan's digest, when there is one plan.",
    "manifest-digest": "The manifest's digest, for one plan with `out`.",
    plans: "A JSON list of each valid plan's `plan`, `run_id`, `plan_digest`, `comparators` and any `samples`.",
    matrix:
      "For `strategy.matrix`: a job for each comparator and sample of each plan, with `plan`, `run_id`, `only` and `number`.",
    "plan-matrix": "For `strategy.matrix`: a job for each plan, with `plan` and `run_id`.",
  },
  async run(input, job) {
    const files = await expandPatterns(input.plan);
    for (const file of files) await refuseBaseCheckout(job.host, file);
    const { ok, output } = await job.call(validate, { ...input, plan: files });
    if (!ok) return;
    const { plans } = validate.output.parse(output, { jitless: true });
    const parts = plans.flatMap(({ plan, run_id, comparators, samples = [undefined] }) =>
      samples.flatMap((sample_id) => comparators.map((id) => ({ plan, run_id, only: keyOf({ id, sample_id }) }))),
    );
    job.output("matrix", { include: parts.map((part, index) => ({ ...part, number: index + 1 })) });
    job.output("plan-matrix", { include: plans.map(({ plan, run_id }) => ({ plan, run_id })) });
  },
});
