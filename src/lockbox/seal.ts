import { lstatSync, renameSync, rmSync } from "node:fs";
import { rehearseScoring } from "../comparison/evaluation/scores.ts";
import { formatOf, regionsProof } from "../comparison/inputs/pins.ts";
import { pinProblems, type ReadFile, type ReadFiles, readNeeds, requireParsed } from "../comparison/inputs/read.ts";
import {
  hostPath,
  inputNeeds,
  type Need,
  needsOf,
  requireSite,
  type Site,
  slotsOf,
} from "../comparison/inputs/selection.ts";
import { evaluatorJobs, truthSideInputs } from "../comparison/plan/commands.ts";
import { type PlanDocument, planDigest } from "../comparison/plan/read.ts";
import type { Plan, Sealable } from "../comparison/plan/schema.ts";
import { problem as coreProblem } from "../core/codes.ts";
import type { Digest } from "../core/digest.ts";
import { rewriteDocument } from "../core/document.ts";
import type { Host } from "../core/host.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";
import type { Budget } from "./ledger/entries.ts";
import { recordBudget } from "./ledger/openings.ts";
import type { LedgerStore } from "./ledger/store.ts";
import { withPrivateFolder } from "./private-folder.ts";
import { recipientProblems } from "./sealing/age-keys.ts";
import { historyWarnings } from "./sealing/git-history.ts";
import { type Encrypted, encryptFiles } from "./sealing/sealed-files.ts";
import { evaluationInputs, termsMac, truthHashes } from "./sealing/terms.ts";

export interface SealOptions extends Site {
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

/** Encrypts the truth's side of a plan and rewrites the plan. No other file that exists is changed or removed. */
export async function seal(host: Host, plan: PlanDocument, options: SealOptions): Promise<Sealing> {
  const { recipients, ledger, max_openings, min_stratum } = options;
  const { value } = plan;
  failIfAny([...recipientProblems(recipients), ...slotProblems(plan)]);
  const files = await readProven(host, plan, options);
  const secrets = secretNeeds(plan, options).map((need) => ({ need, ...(files.get(need.file) as ReadFile) }));
  const sources = [...new Map(secrets.map((secret) => [secret.path, secret])).values()];
  const drafts = sources.map((source) => ({ ...source, from: source.real, to: `${source.path}.${host.token}.tmp` }));
  try {
    const encrypted = await encryptFiles(host, recipients, drafts);
    const changed = encrypted.filter(({ plain, hashed }) => plain.sha256 !== hashed.sha256);
    failIfAny(
      changed.map(({ path }) => coreProblem("file_changed", "The file changed after its check.", { file: path })),
    );
    const { entry, ...budget } = await recordBudget(host, ledger, truthHashes(value), max_openings);
    value.lockbox = { recipients, budget: entry, max_callsets: value.comparators.length, min_stratum };
    forgetCiphertext(value);
    const sealed = encrypted.map((file) =>
      keep(
        value,
        file,
        secrets.filter(({ path }) => path === file.path).map(({ need }) => need),
      ),
    );
    rewriteDocument(plan, value);
    const move_away = [
      ...new Set(sources.flatMap(({ path, real }) => (lstatSync(path).isSymbolicLink() ? [path, real] : [path]))),
    ];
    const warnings = [...budgetWarnings(budget, options), ...(await historyWarnings(host, move_away))];
    return { ...budget, plan_digest: planDigest(value), sealed, move_away, warnings };
  } finally {
    for (const { to } of drafts) rmSync(to, { force: true });
  }
}

function slotProblems({ value, locate }: PlanDocument): Problem[] {
  const details = { ...locate(["evaluation"]), hint: "Pin it: the evaluator sees the truth." };
  return slotsOf(value, { inputs: [], comparators: [], jobs: evaluatorJobs(value) }).map((slot) =>
    problem("evaluator_slot", `The evaluator is the slot ${quote(slot)}.`, details),
  );
}

/** Checks the pins and the regions, and rehearses the scoring, while a mistake can be shown and costs no opening. */
async function readProven(host: Host, plan: PlanDocument, site: Site): Promise<ReadFiles> {
  const inputs = [...evaluationInputs(plan.value), ...secretNeeds(plan, site).flatMap(({ input }) => input ?? [])];
  const scope = { inputs: [...new Set(inputs)], comparators: [], jobs: [] };
  requireSite(plan, scope, site);
  const needs = needsOf(plan.value, scope);
  const { files, problems } = await readNeeds(host, plan, site, needs, (need) => formatOf(plan.value, need));
  failIfAny([...problems, ...pinProblems(plan, needs, files)]);
  requireParsed(files);
  regionsProof({ plan, scope, files });
  await withPrivateFolder(host, undefined, (work) =>
    rehearseScoring({ host, plan, site, scope, files, work, hidden: [] }, { quick: false }),
  );
  return files;
}

/** The truth's side with its sidecars, and any other input that is one of those very files. */
function secretNeeds({ file, value }: PlanDocument, site: Site): Need[] {
  const pathOf = (id: string) => hostPath(file, site, inputNeeds(value, id)[0] as Need) ?? id;
  const paths = [...truthSideInputs(value).keys()].map(pathOf);
  return Object.keys(value.inputs).flatMap((id) => (paths.includes(pathOf(id)) ? inputNeeds(value, id) : []));
}

function forgetCiphertext({ inputs }: Plan): void {
  for (const input of Object.values(inputs)) for (const file of [input, ...(input.sidecars ?? [])]) delete file.sealed;
}

/** Names the ciphertext and pins it. One that is already there may be another plan's, so it is never replaced. */
function keep(plan: Plan, { path, to, sealed, header }: Encrypted & { path: string }, needs: readonly Need[]): string {
  const taken = lstatSync(`${path}.age`, { throwIfNoEntry: false });
  const suffix = taken ? `.${sealed.sha256.slice(0, 8)}.age` : ".age";
  renameSync(to, path + suffix);
  for (const file of needs.map((need) => need.file as Sealable))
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
