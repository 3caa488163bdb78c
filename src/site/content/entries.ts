import type { KeyObject } from "node:crypto";
import * as z from "zod";
import type { Digest } from "../../core/digest.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { digestSchema } from "../../core/schemas.ts";
import { some } from "../../core/text.ts";
import type { Manifest } from "../../evidence/manifest.ts";
import { type Evidence, evidenceProblems, readEvidence } from "../../evidence/verify.ts";
import { type IsolationRecord, isolationSchema } from "../../isolation/spec.ts";
import { type TaskRecord, taskRecordSchema } from "../../wdl/engine/records.ts";
import { type Suite, suiteSchema, type TestPlan, titleOf } from "../../wdl/fixtures/testing/schema.ts";
import type { Run } from "../../wdl/runs/history.ts";
import { EVIDENCE } from "../../wdl/runs/record.ts";
import { type Result, readResult } from "../../wdl/runs/result.ts";
import { claimedDraft, stderrTails, testedDraft } from "./test-details.ts";

/** A run, a test or other evidence, cut down to what may be published. No page is ever given a manifest. */
export interface Entry {
  /** Safe as a file's name. */
  id: string;
  kind: Manifest["kind"];
  subject: string;
  status: string;
  succeeded: boolean;
  verification: "verified" | "partial" | "failed" | "unchecked" | "absent";
  /** The codes of why it did not succeed, and of why it does not verify. Messages can name a patient's files. */
  causes: string[];
  faults: string[];
  started_at?: string;
  finished_at?: string;
  plan_digest?: Digest;
  manifest_digest?: Digest;
  bundles: Digest[];
  /** True when `runs show` knows it. */
  inHistory?: boolean;
  run?: {
    isolation: IsolationRecord | null;
    tasks: TaskRecord[];
    outputs?: { files: number; bytes: number };
    result?: Result;
  };
  /** `stderr` holds the end of some logs, by their paths. */
  test?: { suite: Suite; stderr: Record<string, string> };
  draft?: TestPlan["draft"];
}

export interface EntryOptions {
  /** Trust the manifests, and hash no file. */
  skipVerify: boolean;
  key?: KeyObject;
  /** Keep the runs' file names and QC summaries. */
  runDetails: boolean;
}

const runFieldsSchema = z.object({
  started_at: z.string(),
  bundle: z.object({ name: z.string(), digest: digestSchema }),
  isolation: isolationSchema.nullable(),
  tasks: z.array(taskRecordSchema),
});

const SUBJECTS = {
  comparison: "Comparison",
  freeze: "Frozen callsets",
  lockbox: "Lockbox evaluation",
  "wdl-test": "Fixture test",
  "wdl-run": "Run",
};

const codesOf = (problems: readonly { code: string }[]) => [...new Set(problems.map(({ code }) => code))];

/** A run of the history. Where its record and its evidence both speak, the evidence is believed. */
export async function runEntry(host: Host, run: Run, options: EntryOptions): Promise<Entry> {
  const { id, bundle, bundle_digest, status, causes, started_at, finished_at, plan_digest, manifest_digest } = run;
  const recorded: Entry = {
    id,
    kind: "wdl-run",
    subject: bundle,
    status,
    succeeded: false,
    verification: "absent",
    causes: codesOf(causes),
    faults: [],
    started_at,
    finished_at,
    plan_digest,
    manifest_digest,
    bundles: [bundle_digest],
    inHistory: true,
  };
  if (!manifest_digest)
    return status === "succeeded" ? { ...recorded, verification: "failed", faults: ["manifest_missing"] } : recorded;
  const found = await evidenceEntry(host, `${run.folder}/${EVIDENCE}`, id, options, manifest_digest);
  return found.verification === "failed"
    ? { ...recorded, verification: "failed", faults: found.faults }
    : { ...recorded, ...found };
}

/** An evidence folder. Of one that does not verify, nothing is repeated but its kind and digest. */
export async function evidenceEntry(
  host: Host,
  folder: string,
  id: string,
  options: EntryOptions,
  expected?: Digest,
): Promise<Entry> {
  const unsound: Entry = {
    id,
    kind: "wdl-test",
    subject: "Unreadable evidence",
    status: "unknown",
    succeeded: false,
    verification: "failed",
    causes: [],
    faults: [],
    bundles: [],
  };
  try {
    const evidence = readEvidence(folder);
    const { kind, status, succeeded, problems, plan_digest, provenance } = evidence.manifest;
    Object.assign(unsound, { kind, subject: SUBJECTS[kind], manifest_digest: evidence.digest });
    const faults = await faultsOf(host, evidence, options, expected);
    if (faults.length > 0) return { ...unsound, faults, draft: claimedDraft(folder) };
    const verification = options.skipVerify ? "unchecked" : evidence.whole ? "verified" : "partial";
    // Even the reason why a lockbox failed can tell of its truth.
    const causes = kind === "lockbox" ? [] : codesOf(problems);
    return {
      ...unsound,
      status: status.toLowerCase().replaceAll("_", " "),
      succeeded,
      verification,
      causes,
      plan_digest,
      ...(provenance && { started_at: provenance.started_at, finished_at: provenance.finished_at }),
      ...detailsOf(evidence, options),
    };
  } catch (error) {
    host.signal.throwIfAborted();
    const faults = error instanceof z.ZodError ? ["manifest_invalid"] : codesOf(problemsOf(error));
    return { ...unsound, faults, draft: claimedDraft(folder) };
  }
}

async function faultsOf(
  host: Host,
  evidence: Evidence,
  { skipVerify, key }: EntryOptions,
  digest?: Digest,
): Promise<string[]> {
  if (skipVerify) return digest && digest !== evidence.digest ? ["manifest_unexpected"] : [];
  return codesOf(await evidenceProblems(host, evidence, { digest, key })).filter((code) => code !== "run_failed");
}

function detailsOf(evidence: Evidence, { runDetails }: EntryOptions): Partial<Entry> {
  const { manifest } = evidence;
  if (manifest.kind === "wdl-test") {
    const suite = suiteSchema.parse(manifest);
    const bundles = suite.cases.flatMap(({ bundle }) => bundle?.digest ?? []);
    const succeeded = manifest.succeeded && suite.status === "PASSED" && suite.cases.length > 0;
    const subject =
      some([...suite.cases.map(titleOf), ...(suite.invalid ?? []).map(({ name }) => name)], 3) || "No case";
    return {
      subject,
      succeeded,
      bundles,
      draft: testedDraft(evidence),
      test: { suite, stderr: stderrTails(evidence, suite) },
    };
  }
  if (manifest.kind !== "wdl-run") return {};
  const { bundle, started_at, isolation, tasks } = runFieldsSchema.parse(manifest);
  const result = manifest.succeeded ? readResult(evidence) : undefined;
  const files = result?.artifacts.flatMap((it) => it.files);
  const outputs = files && { files: files.length, bytes: files.reduce((sum, { size }) => sum + size, 0) };
  return {
    subject: bundle.name,
    started_at,
    bundles: [bundle.digest],
    run: { isolation, tasks, outputs, result: runDetails ? result : undefined },
  };
}
