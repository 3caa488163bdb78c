import execute from "../../../commands/execute.ts";
import { readPlan } from "../../../comparison/plan.ts";
import { Failure } from "../../../core/problems.ts";
import { problemsOfChecks } from "../../../scoring/checks.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";
import { reviewPlan } from "../review.ts";
import { reviewInputs } from "../review-inputs.ts";

export default defineAction({
  description: execute.summary,
  input: execute.input.extend({ ...evidenceInputs, ...reviewInputs }),
  outputs: evidenceOutputs,
  startsTools: true,
  async run(input, step) {
    step.output("status", "FAILED");
    const plan = readPlan(input.plan);
    // Any other change can wait for the gate. This one would be in the log and the artifact by then.
    const review = plan.value.data === "public" ? await reviewPlan(step.host, plan, input.plan, input) : undefined;
    if (review?.discloses) throw new Failure(problemsOfChecks(review.checks));
    await callAndUpload(step, execute, input, ({ run_id }) => runArtifactName(run_id));
  },
});
