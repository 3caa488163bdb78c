import type { Host } from "../core/host.ts";
import { runCallers } from "./comparators/callsets.ts";
import { evaluateCallsets } from "./evaluation/evaluate.ts";
import { rehearseScoring } from "./evaluation/scores.ts";
import { checkPins, regionsProof } from "./inputs/pins.ts";
import { scopeAtHand, wholeScope } from "./inputs/selection.ts";
import type { PlanDocument } from "./plan/read.ts";
import { checkpoint, type Run, type RunOptions, type RunResult, recordRun } from "./run/run.ts";
import { hiddenPaths, type Search } from "./tools/hidden.ts";
import { checkVersions } from "./tools/versions.ts";

export function execute(host: Host, plan: PlanDocument, options: RunOptions): Promise<RunResult> {
  return recordRun(host, plan, { ...options, mode: "execute", scope: wholeScope(plan.value) }, async (run) => {
    await prepare(run, { system: true });
    if (run.scope.jobs.length > 0) await rehearseScoring(run, { quick: false });
    await checkpoint(run, "the version commands");
    const callsets = await runCallers(run);
    await evaluateCallsets(run, callsets, run.evidence.root);
    await run.checkpoints.check("the last step", "sha256");
  });
}

export function dryRun(host: Host, plan: PlanDocument, options: RunOptions): Promise<RunResult> {
  return recordRun(host, plan, { ...options, mode: "dry_run", scope: scopeAtHand(plan, options) }, async (run) => {
    await prepare(run);
    await rehearseScoring(run, { quick: true });
    await run.checkpoints.check("the version commands", "stat");
  });
}

/** Everything that must hold before any analysis starts. */
export async function prepare(run: Run, search?: Search): Promise<void> {
  await checkFiles(run);
  await checkTools(run, search);
}

export async function checkFiles(run: Run): Promise<void> {
  await checkPins(run);
  run.journal.regions = regionsProof(run);
}

export async function checkTools(run: Run, search?: Search): Promise<void> {
  if (!run.sandbox) return;
  run.hidden.push(...(await hiddenPaths(run, search)));
  run.isolation = await run.sandbox.proof();
  await checkVersions(run);
}
