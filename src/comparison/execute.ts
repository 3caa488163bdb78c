import type { Host } from "../core/host.ts";
import { canonicalPath } from "../core/paths.ts";
import { produceCallsets } from "./comparators/callsets.ts";
import { evaluateCallsets } from "./evaluation/evaluate.ts";
import { rehearseScoring } from "./evaluation/scores.ts";
import type { PinnedInputs } from "./inputs/pinned-inputs.ts";
import { pinAndProtect } from "./inputs/pins.ts";
import { selectAll } from "./inputs/selection.ts";
import type { PlanDocument } from "./plan/read.ts";
import { resolvePlan } from "./plan/resolve.ts";
import { checkpoint, type RunOptions, type RunResult, recordComparison } from "./run/run.ts";
import { checkTools } from "./tools/check.ts";

export interface ExecuteOptions extends RunOptions {
  /**
   * The files as this process has just read them, to pin the plan. Unless a tool runs, they are not hashed again:
   * nothing here writes to them, and their metadata shows whether something else did.
   */
  justRead?: PinnedInputs;
}

export function execute(
  host: Host,
  document: PlanDocument,
  { justRead, ...options }: ExecuteOptions,
): Promise<RunResult> {
  const plan = resolvePlan(document);
  const selection = selectAll(plan);
  const { reuse = [] } = options;
  return recordComparison(host, plan, { ...options, mode: "execute", selection, reuse }, async (run) => {
    // The files are the pinned ones, and the effective regions are the intersection of the others.
    const pinned = await pinAndProtect(run, selection.files, justRead);
    // The sandbox passes its probes and hides the truth, and each tool prints its pinned version.
    const search = { system: true, secrets: reuse.map(canonicalPath) };
    const tools = await checkTools(run, pinned, selection.commands, search);
    if (run.sandbox) await rehearseScoring(run, pinned, { quick: false });
    await checkpoint(run, "the version commands");
    const callsets = await produceCallsets(run, tools, plan.comparators);
    await evaluateCallsets(run, tools, callsets);
    await run.checkpoints.check("the last step", justRead && !run.sandbox ? "stat" : "sha256");
  });
}
