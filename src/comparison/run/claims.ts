import type { Checkpoint } from "../../evidence/checkpoints.ts";
import type { ManifestFields } from "../../evidence/folder.ts";
import type { SandboxClaims } from "../../evidence/recorder.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import type { Journal } from "./journal.ts";

/** Each mode's kind of evidence, and its status after success and after failure. */
export const MODES = {
  protocol_only: { kind: "comparison", passed: "PROTOCOL_VALID_NOT_EXECUTED", failed: "PROTOCOL_FAILED" },
  dry_run: { kind: "comparison", passed: "DRY_RUN_VERIFIED_NOT_EXECUTED", failed: "DRY_RUN_FAILED" },
  execute: {
    kind: "comparison",
    passed: "DECLARED_EXECUTION_CONTRACT_SATISFIED_WITH_LIMITATIONS",
    failed: "DECLARED_EXECUTION_CONTRACT_FAILED",
  },
  freeze: { kind: "freeze", passed: "CALLSETS_FROZEN_NOT_EVALUATED", failed: "FREEZE_FAILED" },
  evaluate: { kind: "lockbox", passed: "LOCKBOX_EVALUATED_WITH_LIMITATIONS", failed: "LOCKBOX_EVALUATION_FAILED" },
} as const;

export type Mode = keyof typeof MODES;

export interface Findings extends Pick<SandboxClaims, "isolation"> {
  mode: Mode;
  succeeded: boolean;
  journal: Journal;
  checkpoints: readonly Checkpoint[];
}

/** The manifest's account of a run: what was shown, and nothing more. */
export function manifestFields(plan: ResolvedPlan, findings: Findings): ManifestFields {
  const { mode, succeeded, journal, checkpoints, isolation } = findings;
  const toolsRan = isolation !== null;
  const sandboxed = isolation?.established === true;
  const scope = (inSandbox: string, without: string) =>
    toolsRan ? (sandboxed ? inSandbox : without) : "no_tool_was_run";
  return {
    kind: MODES[mode].kind,
    mode,
    status: MODES[mode][succeeded ? "passed" : "failed"],
    run_id: plan.value.run_id,
    assembly: plan.assembly,
    data: plan.data,
    plan_digest: plan.digest,
    declared_execution_contract_pass: succeeded && (mode === "execute" || mode === "evaluate"),
    truth_separation_scope: truthSeparation(findings),
    process_isolation_scope: scope("os_sandbox_with_the_listed_controls", "process_group_cleanup_only"),
    network_scope: scope("tools_have_loopback_only", "url_tokens_rejected_network_not_blocked"),
    tool_identity_scope: toolsRan ? "declared_bytes_and_version_output_only" : "no_tool_was_run",
    completion_contract: "exact_output_inventory_and_protected_file_checkpoints_then_verified_manifest",
    limitations: [...limitations(mode, toolsRan && !sandboxed), ...(journal.workflows ? [WORKFLOW_LIMITATION] : [])],
    ...journal,
    checkpoints,
  };
}

const WORKFLOW_LIMITATION =
  "A workflow's programs are known only by their images, and were not asked for versions. A task with no image is not pinned.";

/** Only `execute` is sure to know every size of the truth, and it searches no system folders but this machine's. */
function truthSeparation({ mode, isolation, journal }: Findings): string {
  if (!isolation?.established) return "caller_argv_excludes_truth_and_exact_digest_aliases_only";
  const ranOnHost = journal.callsets.some(
    ({ steps, tasks = [] }) => steps.some(({ image }) => !image) || tasks.some((task) => !task.resolved_image),
  );
  return mode === "execute" && !(isolation.nodes && ranOnHost)
    ? "caller_argv_and_mounts_exclude_truth_and_exact_digest_aliases"
    : "caller_argv_excludes_truth_and_exact_digest_aliases_and_mounts_exclude_truth_paths";
}

function limitations(mode: Mode, unconfined: boolean): string[] {
  return [
    mode === "protocol_only" && "Only the plan was checked. No file was read and no tool was started.",
    mode === "dry_run" && "No caller or evaluator was run; tools were started only for their version output.",
    mode === "freeze" &&
      "No callset was evaluated. The truth was not readable at its path; other copies were not ruled out.",
    mode === "evaluate" && "The ledger shows an edited line. Only its host's protection keeps it from being cut short.",
    mode === "evaluate" && "The sandbox fields describe the evaluator. Each frozen part lists its own.",
    unconfined &&
      "Tools ran with no sandbox: they could read the truth, use the network, write anywhere and outlive the run.",
    "Engine and evaluator labels, and a precomputed callset's producer, are the operator's declarations.",
    "A pin covers the declared files or image. It does not cover the host's libraries, runtime folders or kernel.",
    "A copy of the truth that is reformatted, partial, or inside an image or a tool is not detected.",
    "Nothing here shows that operators were blind to the truth.",
    "Files were checked at the listed checkpoints. Verify this evidence again before you rely on it.",
    "Nothing here is a scientific verdict or a clinical validation.",
  ].filter((line) => line !== false);
}
