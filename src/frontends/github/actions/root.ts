import { compare, compareInputs } from "../comparing.ts";
import { defineAction } from "../define.ts";
import { evidenceOutputs } from "../evidence.ts";
import { gateOutputs } from "../gating.ts";
import { needsSettings } from "../plan-needs.ts";

export default defineAction({
  description: "Run a hash-pinned variant-caller comparison in a sandbox, gate on its scores, and upload its evidence",
  input: compareInputs,
  outputs: {
    ...evidenceOutputs,
    ...gateOutputs,
    verdict: "`PASS` or `FAIL`; empty when the plan has no gate or the run failed.",
  },
  startsTools: true,
  readsSettings: needsSettings,
  run: (input, job) => compare(job, input),
});
