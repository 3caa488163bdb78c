import { lstatSync, renameSync, rmSync, statSync } from "node:fs";
import { basisOf } from "../comparison/evaluation/policy.ts";
import { rehearseScoring } from "../comparison/evaluation/scores.ts";
import { locateFile } from "../comparison/inputs/locate.ts";
import { hostPath, type Locations } from "../comparison/inputs/locations.ts";
import { PinnedInputs } from "../comparison/inputs/pinned-inputs.ts";
import { pinInputs } from "../comparison/inputs/pins.ts";
import { requireLocations, select, slotsOf } from "../comparison/inputs/selection.ts";
import { companionsOf, truthSideInputs } from "../comparison/plan/bindings.ts";
import { fileId, type InputFile, type PlanFile } from "../comparison/plan/files.ts";
import { type PlanDocument, planDigest } from "../comparison/plan/read.ts";
import { inputFiles, type ResolvedPlan, resolvePlan } from "../comparison/plan/resolve.ts";
import type { Plan, Sealable } from "../comparison/plan/schema.ts";
import type { Workspace } from "../comparison/run/run.ts";
import { problem as coreProblem } from "../core/codes.ts";
import type { Digest } from "../core/digest.ts";
import { rewriteDocument } from "../core/document.ts";
import { identityOf, sameIdentity } from "../core/files.ts";
import { groupsOf } from "../core/groups.ts";
import type { Host } from "../core/host.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import type { LedgerStore } from "../evidence/ledger/store.ts";
import { problem } from "./codes.ts";
import type { Budget } from "./ledger/entries.ts";
import { recordBudget } from "./ledger/openings.ts";
import { withPrivateFolder } from "./private-folder.ts";
import { recipientProblems } from "./sealing/age-keys.ts";
import { historyWarnings } from "./sealing/git-history.ts";
import { type Encrypted, encryptFiles } from "./sealing/sealed-files.ts";
import { evaluationInputs, termsMac, truthHashes } from "./sealing/terms.ts";

export interface SealOptions extends Locations {
  recipients: string[];
  ledger: LedgerStore;
  max_openings: number;
  min_stratum: number;
}

export interface Sealing extends Budget {
  plan_digest: Digest;
  /** Ciphertext that was written. */
  sealed: string[];
  /** Plaintext, and whatever it links to. */
  move_away: string[];
  warnings: Problem[];
}

/** A file that has been encrypted, and the plan's `files` that name it. */
interface Secret extends Encrypted {
  files: PlanFile[];
  path: string;
}

/** Encrypts the truth's side of a plan and rewrites the plan. No other file that exists is changed or removed. */
export async function seal(host: Host, document: PlanDocument, options: SealOptions): Promise<Sealing> {
  const plan = resolvePlan(document);
  const { recipients, ledger, max_openings, min_stratum } = options;
  const { value } = plan;
  failIfAny([...recipientProblems(recipients), ...slotProblems(plan), ...sharedTruthProblems(plan)]);
  const files = secretFiles(plan, options);
  const selection = select(inputFiles(plan, [...evaluationInputs(value), ...files.map(({ input }) => input)]));
  requireLocations(plan, selection, options);
  const located = files.map((file) => locateFile(plan, options, file));
  const found = located.filter((it) => "real" in it);
  const pending = groupsOf(found, ({ path }) => path).map((names) => {
    const { path, real } = names[0];
    return { files: names.map(({ file }) => file), path, from: real, to: `${path}.${host.token}.tmp` };
  });
  try {
    const encrypted = await encryptFiles(host, recipients, pending);
    await prove({ host, plan, locations: options }, selection.files, encrypted);
    // The proof reports a missing file along with every other mistake, unless it has appeared meanwhile.
    failIfAny(located.filter((it) => "code" in it));
    const { entry, ...budget } = await recordBudget(host, ledger, truthHashes(value), max_openings);
    value.lockbox = { recipients, budget: entry, max_callsets: value.comparators.length, min_stratum };
    for (const [, file] of sealables(value)) delete file.sealed;
    const sealed = encrypted.map((secret) => keep(value, secret));
    rewriteDocument(plan, value);
    const move_away = [
      ...new Set(pending.flatMap(({ path, from }) => (lstatSync(path).isSymbolicLink() ? [path, from] : [path]))),
    ];
    const warnings = [...budgetWarnings(budget, options), ...(await historyWarnings(host, move_away))];
    return { ...budget, plan_digest: planDigest(value), sealed, move_away, warnings };
  } finally {
    for (const { to } of pending) rmSync(to, { force: true });
  }
}

function slotProblems({ evaluators, locate }: ResolvedPlan): Problem[] {
  const details = { ...locate(["evaluation"]), hint: "Pin it: the evaluator sees the truth." };
  return slotsOf(select([], [], evaluators)).map((slot) =>
    problem("evaluator_slot", `The evaluator is the slot ${quote(slot)}.`, details),
  );
}

/** Totals always leave the lockbox, so the difference of two would count the few variants between their regions. */
function sharedTruthProblems({ samples, locate }: ResolvedPlan): Problem[] {
  const bases = samples.map(({ id = "", plan }) => ({ id, ...basisOf(plan) }));
  return bases.flatMap(({ id, truth, regions }, index) => {
    const other = bases
      .slice(0, index)
      .find((it) => it.regions !== regions && it.truth.some((pin) => truth.includes(pin)));
    if (!other) return [];
    const message = `The samples ${quote(other.id)} and ${quote(id)} share a truth and not their regions, so their counts would tell what lies in only one.`;
    const hint = "Bind the same BEDs for both. If they are two people in one VCF, give each a truth file of its own.";
    return [problem("regions_differ", message, { ...locate(["samples", index]), hint })];
  });
}

/**
 * Checks the pins and the regions, and rehearses the scoring, while a mistake can be shown and costs no opening. The
 * hash of a secret is that of the very bytes that were encrypted.
 */
function prove(place: Omit<Workspace, "work">, all: readonly PlanFile[], secrets: readonly Secret[]): Promise<void> {
  const read = secrets.flatMap(({ files, path, from, plain }) =>
    files.map((file) => ({ file, path, real: from, hashed: plain })),
  );
  return withPrivateFolder(place.host, undefined, async (work) => {
    const pinned = await pinInputs({ ...place, work }, all, new PinnedInputs().withHashed(read));
    await rehearseScoring({ ...place, work }, pinned, { quick: false });
    const changed = read.filter(
      ({ file, real, hashed }) =>
        hashed.sha256 !== file.sha256 || !sameIdentity(hashed.identity, identityOf(statSync(real, { bigint: true }))),
    );
    failIfAny(
      changed.map(({ path }) => coreProblem("file_changed", "The file changed while it was sealed.", { file: path })),
    );
  });
}

/** The truth's side with its sidecars, and any other input that is one of those very files. */
function secretFiles(plan: ResolvedPlan, locations: Locations): InputFile[] {
  const pathOf = ({ source, input }: InputFile) => hostPath(plan.file, locations, source) ?? input;
  const inputs = [...plan.inputs.values()];
  const truthSide = truthSideInputs(plan.value);
  const paths = inputs.flatMap(([file]) => (truthSide.has(file.input) ? [pathOf(file)] : []));
  return inputs.filter(([file]) => paths.includes(pathOf(file))).flat();
}

/** Each input and companion as the plan has it, with its file's ID. */
function sealables({ inputs }: Plan): [id: string, file: Sealable][] {
  return Object.entries(inputs).flatMap(([id, input]): [string, Sealable][] => [
    [fileId(["inputs", id]), input],
    ...companionsOf(input).map(([at, file]): [string, Sealable] => [fileId(["inputs", id, ...at]), file]),
  ]);
}

/** Names the ciphertext and pins it. One that is already there may be another plan's, so it is never replaced. */
function keep(plan: Plan, { files, path, to, sealed, header }: Secret): string {
  const taken = lstatSync(`${path}.age`, { throwIfNoEntry: false });
  const suffix = taken ? `.${sealed.sha256.slice(0, 8)}.age` : ".age";
  renameSync(to, path + suffix);
  const ids = files.map(({ id }) => id);
  for (const [, file] of sealables(plan).filter(([id]) => ids.includes(id)))
    file.sealed = {
      path: file.path + suffix,
      ...(file.root && { root: file.root }),
      sha256: sealed.sha256,
      mac: termsMac(plan, header.fileKey),
    };
  return path + suffix;
}

function budgetWarnings({ max_openings }: Budget, asked: SealOptions): Problem[] {
  const message = `The budget of this truth set stays at ${max_openings}. Sealing again never raises it.`;
  return max_openings < asked.max_openings ? [problem("budget_kept", message, { file: asked.ledger.file })] : [];
}
