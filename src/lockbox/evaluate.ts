import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pinnedBaseline } from "../comparison/evaluation/scores.ts";
import { checkFiles, checkTools } from "../comparison/execute.ts";
import type { Scope } from "../comparison/inputs/selection.ts";
import { evaluatorJobs, truthSideInputs } from "../comparison/plan/commands.ts";
import type { PlanDocument } from "../comparison/plan/read.ts";
import type { Plan } from "../comparison/plan/schema.ts";
import { type Run, type RunOptions, recordRun } from "../comparison/run/run.ts";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { Failure, failIfAny, gather, type Problem } from "../core/problems.ts";
import type { EvidenceFolder } from "../evidence/folder.ts";
import { Recorder } from "../evidence/recorder.ts";
import { type FrozenCallset, type FrozenRequest, readFrozen } from "./callsets/frozen.ts";
import { SEALED_EVALUATION } from "./layout.ts";
import { parseLedger } from "./ledger/entries.ts";
import { type Grant, type Request, recordFailure, recordResult, requestOpening } from "./ledger/openings.ts";
import type { LedgerStore } from "./ledger/store.ts";
import { requireRoom } from "./opening/disk-space.ts";
import { confirmCallsets, scoreOpened } from "./opening/open-truth.ts";
import { unlockCallsets, unlockInputs } from "./opening/unlock.ts";
import { withPrivateFolder } from "./private-folder.ts";
import { INNER_EVIDENCE, packEvaluation } from "./release/archive.ts";
import { asRestricted, codeOnly, withoutExcerpts } from "./release/redaction.ts";
import { type Evaluation, type Opening, publishEvidence, releasedFrom, releaseSchema } from "./release/release.ts";
import { readIdentities } from "./sealing/age-keys.ts";
import { sealInto } from "./sealing/sealed-files.ts";
import { capacityProblems, evaluationInputs, lockboxOf, questionOf, truthHashes } from "./sealing/terms.ts";

export interface EvaluateOptions extends RunOptions, FrozenRequest {
  identity: string;
  ledger: LedgerStore;
}

interface Session {
  host: Host;
  plan: PlanDocument;
  options: EvaluateOptions;
  identities: string[];
  frozen: FrozenCallset[];
  folder: EvidenceFolder;
  /** How many entries the ledger had at the start. */
  known: number;
  /** Private, for plaintext. */
  secret: string;
}

/** The second phase alone. Whatever can be refused is refused before the opening, and then nothing is written. */
export async function evaluate(host: Host, plan: PlanDocument, options: EvaluateOptions): Promise<Evaluation> {
  failIfAny(capacityProblems(plan));
  const identities = readIdentities(options.identity);
  const known = parseLedger((await options.ledger.read()).text, options.ledger.file).length;
  const frozen = await readFrozen(host, plan, options);
  const recorder = new Recorder(host, options);
  const { folder } = recorder;
  const opening = await recorder.prepare(() =>
    withPrivateFolder(host, undefined, async (secret) => {
      const session = { host, plan, options, identities, frozen, folder, known, secret };
      const { opening, problems } = await open(session);
      return opening.reused ? { ...opening, problems } : close(session, opening, problems);
    }),
  );
  return publishEvidence(recorder, plan, opening);
}

/** Throws only while the truth is still sealed. After that, its problems are as secret as the truth. */
async function open(session: Session) {
  const { host, plan, options, identities, frozen, folder, secret } = session;
  const scope = evaluationScope(plan.value);
  const keyring = { identities, into: join(secret, "opened") };
  const inner = {
    ...options,
    out: join(secret, INNER_EVIDENCE),
    sign_key: undefined,
    mode: "evaluate",
    scope,
  } as const;
  let opening: Opening | undefined;
  const problems = await recordRun(host, asRestricted(plan), inner, async (run: Run) => {
    run.hidden.push(secret, ...identityFiles(options.identity));
    await checkFiles(run);
    const [truthFiles = [], callsetFiles = []] = await gather([
      unlockInputs(plan, scope.sealed ?? [], options, keyring),
      unlockCallsets(plan, frozen, keyring),
    ]);
    // Only now is the evaluator known to be the sealed one, so not even its version command starts earlier.
    await checkTools(run);
    const baseline = pinnedBaseline(run);
    const before = structuredClone({ journal: run.journal, claims: run.recorder.claims, warnings: run.warnings });
    const callsets = await confirmCallsets(run, callsetFiles, frozen, keyring.into);
    requireRoom(run, { truthFiles, callsetFiles }, folder.root);
    const grant = await requestOpening(host, options.ledger, identities, requestFor(session, callsets));
    opening = { ...before, baseline, callsets, ...granted(grant), reused: Boolean(grant.recorded) };
    if (opening.reused) return;
    await scoreOpened(run, truthFiles, callsets, keyring.into);
    opening.released = await releasedFrom(run);
  }).then((result) => result.problems, problemsOf);
  if (!opening) throw new Failure(withoutExcerpts(problems));
  return { opening, problems };
}

/** Puts the outcome on record, and then seals all that the evaluation wrote: a full disk must not lose the answer. */
async function close(session: Session, opening: Opening, secrets: readonly Problem[]) {
  const { host, plan, folder, secret } = session;
  // The opening is spent, so its result is not given up because the ledger cannot be reached.
  const recorded = await recordOutcome(session, opening, secrets).then(granted, (error) => ({
    warnings: [...opening.warnings, ...problemsOf(error)],
  }));
  const sealArchive = async () => {
    host.signal.throwIfAborted();
    const files = [{ from: packEvaluation(secret, secrets), path: SEALED_EVALUATION }];
    await sealInto(host, folder, lockboxOf(plan).recipients, files);
  };
  const problems = codeOnly([...secrets, ...(await sealArchive().then(() => [], problemsOf))]);
  return { ...opening, ...recorded, ...(problems.length > 0 && { released: undefined }), problems };
}

async function recordOutcome(session: Session, opening: Opening, [first]: readonly Problem[]): Promise<Grant> {
  const { host, options, identities } = session;
  const { standing, callsets, released } = opening;
  const outcome = { ...requestFor(session, callsets), opening: standing.opening };
  if (!first && released) return recordResult(host, options.ledger, identities, { ...outcome, result: released });
  // A cancellation or a fault of this machine says nothing of the question, so the opening stays for another attempt.
  if (!first || first.kind === "cancelled" || first.kind === "machine") return { standing };
  return recordFailure(host, options.ledger, { ...outcome, code: first.code });
}

function granted({ standing, recorded }: Grant): Pick<Opening, "standing" | "released"> {
  return { standing, released: recorded && releaseSchema.parse(recorded) };
}

function evaluationScope(plan: Plan): Scope {
  const ids = evaluationInputs(plan);
  const sealed = ids.filter((id) => plan.inputs[id]?.sealed || truthSideInputs(plan).has(id));
  return {
    inputs: [...ids.filter((id) => !sealed.includes(id)), ...(plan.gate?.baseline ? [plan.gate.baseline] : [])],
    sealed,
    comparators: [],
    jobs: evaluatorJobs(plan),
  };
}

function requestFor({ plan, known }: Session, callsets: readonly FrozenCallset[]): Request {
  return {
    truth: truthHashes(plan.value),
    budget: lockboxOf(plan).budget,
    run_id: plan.value.run_id,
    plan_digest: plan.digest,
    frozen: [...new Set(callsets.map(({ part }) => part.digest))],
    question: questionOf(plan.value, Object.fromEntries(callsets.map(({ record, variants }) => [record.id, variants]))),
    known,
  };
}

/** The evaluator gets the files of this plan, and never the key to those of others. */
function identityFiles(given: string): string[] {
  return existsSync(given) ? [realpathSync(given)] : [];
}
