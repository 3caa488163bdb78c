import { dirname, join, relative } from "node:path";
import { pinOf } from "../../comparison/evaluation/policy.ts";
import { type PlanDocument, parsePlan, readPlan } from "../../comparison/plan/read.ts";
import { PLAN_SCHEMAS } from "../../comparison/plan/schema.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { type Digest, digestOf, sha256 } from "../../core/digest.ts";
import { decodeText } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { Failure, fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { type Check, check, problemsOfChecks } from "../../gate/checks.ts";
import { changeDigest, disclosedInputs, planChanges, publishedInputs } from "../../gate/review/plan-changes.ts";
import { problem } from "./codes.ts";
import { editedEvaluatorFolders } from "./evaluator-folders.ts";
import { Repository } from "./repository.ts";
import type { ReviewInputs } from "./review-inputs.ts";

export interface Review {
  commit: string;
  /** The base commit's version of the plan. Absent for a new plan. */
  base?: PlanDocument;
  /** Whose gate applies: the base commit's, unless the plan is new or its changes were accepted. */
  policy: PlanDocument;
  /** A failed check for each change that nobody accepted, and a passed one for each that someone did. */
  checks: Check[];
  /** The pull request declares data public that its base does not, and nobody accepted that. */
  discloses: boolean;
}

export function acceptHint(digest: Digest): string {
  return `If this is meant, a maintainer adds ${digest} to the action's \`accept\` input and runs the job again.`;
}

/** Holds a pull request's plan against the base commit's. Undefined for any other event. */
export async function reviewPlan(
  host: Host,
  head: PlanDocument,
  file: string | undefined,
  inputs: ReviewInputs,
): Promise<Review | undefined> {
  const checkout = await Repository.atBase(host, file ? dirname(file) : ".", inputs.token);
  if (!checkout) return undefined;
  const { repository, commit } = checkout;
  const plans = await basePlans(repository, commit);
  const path = file && repository.pathOf(file);
  const bytes = path ? await repository.read(commit, path) : undefined;
  const base = bytes && path ? planIn(repository, path, bytes) : sameRun(plans, head);
  const changes = base ? planChanges(base.value, head.value) : [];
  const newlyPublic = head.value.data === "public" && base?.value.data !== "public";
  const known = plans.map(({ value }) => value);
  const reused = base && newlyPublic ? [] : disclosedInputs(known, head.value);
  // The base's word that its data is public does not cover a file that takes the place of one of its own.
  const replaced = publishedInputs(head.value).filter((id) => changes.some(({ input }) => input === id));
  const edited = base ? await editedEvaluatorFolders(repository, commit, base) : [];
  const unpinned = [...edited.map(({ tree }) => tree), ...reused.map((id) => pinOf(head.value, id))];
  const found = [
    ...(bytes && !base ? ["replaces a plan that the base commit holds in an invalid form"] : []),
    ...changes.map(({ what }) => what),
    ...edited.map(({ path }) => `changes ${quote(path)}, a runtime folder of the evaluator`),
    ...reused.map((id) => `declares the input ${quote(id)} public, which another plan holds as patient data`),
  ];
  const checks = changeChecks(
    found,
    changeDigest(base?.value ?? sha256(bytes ?? ""), head.value, unpinned),
    inputs,
    "plan_changed",
  );
  const accepted = checks.every(({ passed }) => passed);
  return {
    commit,
    base,
    policy: base && !(accepted && changes.length > 0) ? base : head,
    checks: [...checks, ...(await deletionChecks(repository, plans, inputs))],
    discloses: !accepted && (newlyPublic || reused.length + replaced.length > 0),
  };
}

/** Any other change can wait for the gate. This one would be in the log and the artifact by then. */
export async function refuseDisclosure(host: Host, file: string, inputs: ReviewInputs): Promise<void> {
  const plan = readPlan(file);
  const review = plan.value.data === "public" ? await reviewPlan(host, plan, file, inputs) : undefined;
  if (review?.discloses) throw new Failure(problemsOfChecks(review.checks));
}

/** For a pull request that leaves no plan to run. */
export async function reviewDeletions(host: Host, inputs: ReviewInputs): Promise<Check[]> {
  const checkout = await Repository.atBase(host, ".", inputs.token);
  if (!checkout) return [];
  const { repository, commit } = checkout;
  return deletionChecks(repository, await basePlans(repository, commit), inputs);
}

/** A key that no plan of the base commit has. Whoever holds it could read the callsets and logs that are sealed to it. */
export async function reviewRecipients(host: Host, head: PlanDocument, inputs: ReviewInputs): Promise<Check[]> {
  const checkout = await Repository.atBase(host, dirname(head.file), inputs.token);
  if (!checkout) return [];
  const recipientsOf = ({ value }: PlanDocument) => value.lockbox?.recipients ?? [];
  const known = (await basePlans(checkout.repository, checkout.commit)).flatMap(recipientsOf);
  const added = recipientsOf(head).filter((key) => !known.includes(key));
  const changes = added.map((key) => `seals callsets to a new recipient, ${quote(key)}`);
  return changeChecks(changes, digestOf({ recipients: added }), inputs, "plan_changed");
}

function changeChecks(
  changes: string[],
  digest: Digest,
  { accept = "" }: ReviewInputs,
  code: "plan_changed" | "plan_deleted",
): Check[] {
  return changes.map((what) => {
    const subject = { name: `The pull request ${what}`, requirement: "accepted by a maintainer" };
    if (accept.includes(digest)) return check({ ...subject, observed: "accepted" });
    return check(
      { ...subject, observed: "not accepted" },
      problem(code, `This pull request ${what}.`, { hint: acceptHint(digest) }),
    );
  });
}

function planIn(repository: Repository, path: string, bytes: Buffer | undefined): PlanDocument | undefined {
  const file = relative(".", join(repository.root, path));
  try {
    return bytes && parsePlan(decodeText(bytes, file), file, { draft: true });
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

async function basePlans(repository: Repository, commit: string): Promise<PlanDocument[]> {
  const plans = [];
  for (const path of await repository.find(commit, PLAN_SCHEMAS))
    plans.push(planIn(repository, path, await repository.read(commit, path)));
  return plans.filter((plan) => plan !== undefined);
}

/** A plan that moved, or that is known only from its evidence, is found by its name. */
function sameRun(plans: readonly PlanDocument[], { value: { run_id } }: PlanDocument): PlanDocument | undefined {
  const found = plans.filter(({ value }) => value.run_id === run_id);
  const message = `The base commit has several plans with the run_id ${quote(run_id)}.`;
  return found.length > 1
    ? fail(
        coreProblem("usage", message, { hint: "Give this plan a run_id of its own, or name it in the `plan` input." }),
      )
    : found[0];
}

/** A plan that is moved or renamed counts as deleted, since a workflow's pattern may no longer find it. */
async function deletionChecks(
  repository: Repository,
  plans: readonly PlanDocument[],
  inputs: ReviewInputs,
): Promise<Check[]> {
  const checks: Check[] = [];
  for (const { file, value } of plans) {
    const path = repository.pathOf(file);
    if (planIn(repository, path, await repository.read("HEAD", path))?.value.run_id === value.run_id) continue;
    checks.push(
      ...changeChecks(
        [`deletes, breaks or renames the plan ${quote(path)}`],
        changeDigest(value),
        inputs,
        "plan_deleted",
      ),
    );
  }
  return checks;
}
