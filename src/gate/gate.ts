import { existsSync } from "node:fs";
import { basename } from "node:path";
import { hostPath, NO_LOCATIONS } from "../comparison/inputs/locations.ts";
import type { PlanDocument } from "../comparison/plan/read.ts";
import { LAYOUT } from "../comparison/run/layout.ts";
import { type Digest, sha256 } from "../core/digest.ts";
import { readBounded } from "../core/files.ts";
import type { Host } from "../core/host.ts";
import { MAX_SCORES_BYTES } from "../core/limits.ts";
import { fail, gather } from "../core/problems.ts";
import { own } from "../core/text.ts";
import { type Evidence, readEvidenceFile } from "../evidence/verify.ts";
import type { Check } from "./checks.ts";
import { problem } from "./codes.ts";
import { NO_BASELINE, scoresOnly } from "./comparability.ts";
import { copyChecks } from "./copy-checks.ts";
import { type Change, explain } from "./explain.ts";
import type { HistoryRecord } from "./history/record.ts";
import { judge, policyOf } from "./judge.ts";
import { departureChecks, looseningChecks } from "./review/departures.ts";
import { runRecordOf } from "./run-record.ts";
import { parseScores, readScoredRun, scoredRunOf } from "./scored-run.ts";
import { figuresOf, type Verdict } from "./verdict.ts";

export interface GateOptions {
  /** An earlier run's evidence folder. */
  baseline?: string;
  /** An earlier run's scores from the history, where its evidence is gone. They name no variant. */
  recorded?: HistoryRecord;
  /** The default is the plan that ran. */
  policy?: PlanDocument;
  /** Also hold the run's inputs and comparators to the policy's. A pull request's review does that by itself. */
  samePlan?: boolean;
  /** Also fail a run whose own gate is looser than the policy's. */
  sameGate?: boolean;
  expect?: Digest;
  /** The folder's evidence, where this process has just written and verified it. Each file that is read is checked again. */
  verified?: Evidence;
  /** Name variants although their data is not public. */
  nameVariants?: boolean;
  /** The checks of a pull request's review, which count towards the verdict. */
  review?: readonly Check[];
  /** Later runs take this one as their baseline. Were it to need one itself, there would never be a first. */
  isBaseline?: boolean;
  notes?: string[];
  /** Gets each variant that changed since the baseline run, where variants may be named. */
  onChange?(change: Change): void;
}

const NO_DROP_CHECKED = "max_drop was not checked: this run is itself the baseline of later pull requests.";

const lacksBaseline = ({ cause }: Check) => cause?.code === "gate_baseline_missing";

/** Verifies a run's evidence, and a baseline's, and judges the scores. Evidence that does not verify has no verdict. */
export async function gate(host: Host, dir: string, options: GateOptions = {}): Promise<Verdict> {
  const [run, earlier] = await gather([
    options.verified ? scoredRunOf(options.verified) : readScoredRun(host, dir, options.expect),
    options.baseline === undefined ? undefined : readScoredRun(host, options.baseline),
  ]);
  const { policy = run.plan, recorded } = options;
  const pinned = pinnedBaseline(policy, run.evidence);
  const rules = policyOf(policy.value);
  // A baseline given in the call is held beside a pinned one, and never in its place.
  const baselines = [
    ...(pinned ? [{ label: "the pinned baseline", scores: pinned.scores }] : []),
    ...(earlier ? [{ label: "the baseline run", scores: earlier.scores }] : []),
    ...(recorded ? [{ label: "the baseline run", scores: recorded.scores }] : []),
  ];
  const judged = judge(rules, run.scores, baselines);
  const excused = options.isBaseline && baselines.length === 0 ? judged.filter(lacksBaseline) : [];
  const checks = [
    ...(options.review ?? []),
    ...(options.samePlan ? departureChecks(policy.value, run.plan.value) : []),
    ...(options.sameGate ? looseningChecks(policy.value, run.plan.value) : []),
    ...copyChecks(policy.value, run.plan.value, run.evidence.manifest),
    ...judged.filter((it) => !excused.includes(it)),
  ];
  const isPublic = [run.plan, policy, earlier?.plan ?? policy].every(({ value }) => value.data === "public");
  const naming = isPublic ? "public" : options.nameVariants ? "patient" : "withheld";
  const { schema, left_out, ...figures } = figuresOf(run.scores);
  const other = baselines.at(-1);
  const explained = await explain(checks, {
    run,
    baseline: earlier ?? (other ? scoresOnly(other.label) : NO_BASELINE),
    named: naming !== "withheld",
    onChange: options.onChange,
  });
  return {
    schema,
    verdict: checks.every(({ passed }) => passed) ? "PASS" : "FAIL",
    left_out,
    run_id: run.plan.value.run_id,
    manifest_digest: run.evidence.digest,
    plan_digest: run.plan.digest,
    policy_digest: policy.digest,
    baseline_manifest_digest: earlier?.evidence.digest ?? recorded?.manifest_digest,
    baseline_sha256: pinned?.sha256,
    baseline_provenance: earlier?.evidence.manifest.provenance ?? recorded?.provenance,
    baseline_file: pinned?.name,
    run: runRecordOf(run),
    whole: run.evidence.whole,
    naming,
    thresholds: [...rules.thresholds],
    checks: explained.checks,
    notes: excused.length > 0 ? [...(options.notes ?? []), NO_DROP_CHECKED] : options.notes,
    changes: explained.changes,
    ...figures,
  };
}

/** The run kept a copy of its own plan's baseline. Another policy's lies where that plan says. */
function pinnedBaseline({ file, value: plan }: PlanDocument, evidence: Evidence) {
  const input = own(plan.inputs, plan.gate?.baseline ?? "");
  if (!input) return undefined;
  const kept = readEvidenceFile(evidence, LAYOUT.baseline);
  const path = hostPath(file, NO_LOCATIONS, input) ?? "";
  const bytes = kept && sha256(kept) === input.sha256 ? kept : existsSync(path) && readBounded(path, MAX_SCORES_BYTES);
  if (bytes && sha256(bytes) === input.sha256)
    return { name: basename(input.path), sha256: input.sha256, scores: parseScores(bytes, path) };
  const message = "The policy's pinned baseline is neither in the evidence nor beside the policy with its pinned hash.";
  return fail(problem("gate_baseline_missing", message, { file, hint: `Restore ${input.path}.` }));
}
