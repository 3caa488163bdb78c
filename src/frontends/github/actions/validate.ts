import validate from "../../../commands/validate.ts";
import { defineAction } from "../define.ts";
import { expandPatterns } from "../patterns.ts";

export default defineAction({
  description: validate.summary,
  input: validate.input.extend({ plan: validate.input.shape.plan.describe("Plan files or patterns, one a line.") }),
  outputs: {
    status: "`PROTOCOL_VALID_NOT_EXECUTED`, or a status that ends in `FAILED`.",
    "plan-digest": "The plan's digest, when there is one plan.",
    "manifest-digest": "The manifest's digest, for one plan with `out`.",
    plans: "A JSON list of each valid plan's `plan`, `run_id`, `plan_digest` and `comparators`.",
  },
  async run(input, step) {
    await step.call(validate, { ...input, plan: await expandPatterns(input.plan) });
  },
});
