import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { callsetAt } from "../comparison/comparators/callsets.ts";
import { evaluateCallsets } from "../comparison/evaluation/evaluate.ts";
import { pinnedBaseline } from "../comparison/evaluation/scores.ts";
import { pinAndProtect } from "../comparison/inputs/pins.ts";
import { ciphertextsOf, type Selection, select } from "../comparison/inputs/selection.ts";
import { truthSideInputs } from "../comparison/plan/bindings.ts";
import type { InputFile } from "../comparison/plan/files.ts";
import type { PlanDocument } from "../comparison/plan/read.ts";
import { inputFiles, type ResolvedPlan, resolvePlan } from "../comparison/plan/resolve.ts";
import { keyOf } from "../comparison/run/layout.ts";
import { checkpoint, type RunOptions, recordComparison } from "../comparison/run/run.ts";
import { checkTools } from "../comparison/tools/check.ts";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { Failure, failIfAny, gather, type Problem } from "../core/problems.ts";
import type { EvidenceFolder } from "../evidence/folder.ts";
import type { LedgerStore } from "../evidence/ledger/store.ts";
import { Recorder } from "../evidence/recorder.ts";
import { isCluster } from "../execution/names.ts";
import { confirmVariants, type FrozenCallset, type FrozenRequest, readFrozen } from "./callsets/frozen.ts";
import { rehearseCallsets } from "./callsets/rehearsal.ts";
import { SEALED_EVALUATION } from "./layout.ts";
import { parseLedger } from "./ledger/entries.ts";
import { type Clearance, type Request, recordFailure, recordResult, requestOpening } from "./ledger/openings.ts";
import { requireRoom } from "./opening/disk-space.ts";
import { pinDecrypted } from "./opening/open-truth.ts";
import { CALLSETS, unlockCallsets, unlockInputs } from "./opening/unlock.ts";
import { requireLocalTemporaryFolder, withPrivateFolder } from "./private-folder.ts";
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
  plan: ResolvedPlan;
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
export async function evaluate(host: Host, document: PlanDocument, options: EvaluateOptions): Promise<Evaluation> {
  const plan = resolvePlan(document);
  failIfAny(capacityProblems(plan));
  if (isCluster(options.executor)) requireLocalTemporaryFolder(host);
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
  const { selection, sealed } = selectEvaluation(plan);
  const keyring = { identities, into: join(secret, "opened") };
  // Never a job: its files would have to lie where the nodes can read them.
  const inner = {
    ...options,
    out: join(secret, INNER_EVIDENCE),
    sign_key: undefined,
    selection,
    executor: "local" as const,
  };
  let opening: Opening | undefined;
  const problems = await recordComparison(host, asRestricted(plan), { ...inner, mode: "evaluate" }, async (run) => {
    const pinned = await pinAndProtect(run, selection.files);
    const [truthFiles, callsetFiles] = await gather([
      unlockInputs(plan, sealed, options, keyring),
      unlockCallsets(plan, frozen, keyring),
    ]);
    // Only now is the evaluator known to be the sealed one, so not even its version command starts earlier.
    const secrets = [secret, ...identityFiles(options.identity)];
    const tools = await checkTools(run, pinned, selection.commands, { secrets });
    const baseline = pinnedBaseline(plan, pinned);
    const before = structuredClone({ journal: run.journal, claims: run.claims(), warnings: run.warnings });

    const withCallsets = await pinDecrypted(run, "Reading the callsets", callsetFiles, pinned);
    const callsets = frozen.map(({ record }) => callsetAt(join(keyring.into, CALLSETS), withCallsets, record));
    const confirmed = confirmVariants(frozen, await rehearseCallsets(run, withCallsets, callsets));
    requireRoom(run, pinned, { truthFiles, callsetFiles }, folder.root);
    const clearance = await requestOpening(host, options.ledger, identities, requestFor(session, confirmed));
    opening = { ...before, baseline, callsets: confirmed, ...cleared(clearance), reused: Boolean(clearance.recorded) };
    if (opening.reused) return;

    // From here on, it does what `execute` does after its callers.
    const withTruth = await pinDecrypted(run, "Opening", truthFiles, withCallsets);
    await checkpoint(run, "the opening");
    const evaluated = await evaluateCallsets(run, { ...tools, pinned: withTruth }, callsets);
    const lastCheck = run.checkpoints.check("the last step", "sha256");
    [, opening.released] = await gather([lastCheck, releasedFrom(run, withTruth, evaluated)]);
  }).then((result) => result.problems, problemsOf);
  if (!opening) throw new Failure(withoutExcerpts(problems));
  return { opening, problems };
}

/** Puts the outcome on record, and then seals all that the evaluation wrote: a full disk must not lose the answer. */
async function close(session: Session, opening: Opening, secrets: readonly Problem[]) {
  const { host, plan, folder, secret } = session;
  // The opening is spent, so its result is not given up because the ledger cannot be reached.
  const recorded = await recordOutcome(session, opening, secrets).then(cleared, (error) => ({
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

async function recordOutcome(session: Session, opening: Opening, [first]: readonly Problem[]): Promise<Clearance> {
  const { host, options, identities } = session;
  const { standing, callsets, released } = opening;
  const outcome = { ...requestFor(session, callsets), opening: standing.opening };
  if (!first && released) return recordResult(host, options.ledger, identities, { ...outcome, result: released });
  // A cancellation or a fault of this machine says nothing of the question, so the opening stays for another attempt.
  if (!first || first.kind === "cancelled" || first.kind === "machine") return { standing };
  return recordFailure(host, options.ledger, { ...outcome, code: first.code });
}

function cleared({ standing, recorded }: Clearance): Pick<Opening, "standing" | "released"> {
  return { standing, released: recorded && releaseSchema.parse(recorded) };
}

/** What is read before the opening, with the truth's side as ciphertext, and the files that are `sealed` until then. */
function selectEvaluation(plan: ResolvedPlan): { selection: Selection; sealed: InputFile[] } {
  const { inputs, gate } = plan.value;
  const ids = evaluationInputs(plan.value);
  const secret = ids.filter((id) => inputs[id]?.sealed || truthSideInputs(plan.value).has(id));
  const plain = [...ids.filter((id) => !secret.includes(id)), ...(gate?.baseline ? [gate.baseline] : [])];
  const sealed = inputFiles(plan, secret);
  return { selection: select([...inputFiles(plan, plain), ...ciphertextsOf(sealed)], [], plan.evaluators), sealed };
}

function requestFor({ plan, known }: Session, callsets: readonly FrozenCallset[]): Request {
  return {
    truth: truthHashes(plan.value),
    budget: lockboxOf(plan).budget,
    run_id: plan.value.run_id,
    plan_digest: plan.digest,
    frozen: [...new Set(callsets.map(({ part }) => part.digest))],
    question: questionOf(
      plan.value,
      Object.fromEntries(callsets.map(({ record, variants }) => [keyOf(record), variants])),
    ),
    known,
  };
}

/** The evaluator gets the files of this plan, and never the key to those of others. */
function identityFiles(given: string): string[] {
  return existsSync(given) ? [realpathSync(given)] : [];
}
