import plan from "../../../commands/wdl/plan.ts";
import { defineAction } from "../define.ts";

export default defineAction({
  description: plan.summary,
  input: plan.input,
  outputs: {
    "plan-digest": "The plan's digest. Whoever has read the plan gives it to `wdl-run` as `approve`.",
    fingerprint: "Pass it to `wdl-run`, so that a refusal names what changed.",
  },
  startsTools: true,
  async run(input, job) {
    await job.call(plan, input);
  },
});
