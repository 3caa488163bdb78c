import { dirname, join, relative } from "node:path";
import { type PlanDocument, parsePlan, readPlan } from "../../comparison/plan/read.ts";
import { PLAN_SCHEMAS } from "../../comparison/plan/schema.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { decodeText } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { fail, failIfAny, unlessFailure } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { planChanges } from "../../gate/review/plan-changes.ts";
import { type Review, reviewOf } from "../../gate/review/pull-request.ts";
import { openCheckout, refuseBaseCheckout } from "./checkout.ts";
import { problem } from "./codes.ts";
import { editedEvaluatorFolders } from "./evaluator-folders.ts";
import type { Repository } from "./repository.ts";
import type { ReviewInputs } from "./review-inputs.ts";

/** Reads the base commit of the checkout that holds `folder`. Undefined when the event is not a pull request's. */
export async function readBase(host: Host, folder: string, inputs: ReviewInputs) {
  const checkout = await openCheckout(host, folder, inputs);
  if (!checkout) return undefined;
  const { repository, commit } = checkout;
  const documents = [];
  const missing = [];
  for (const path of await repository.find(commit, PLAN_SCHEMAS)) {
    const document = planIn(repository, path, await repository.read(commit, path));
    if (!document) continue;
    documents.push(document);
    const now = planIn(repository, path, await repository.read("HEAD", path));
    if (now?.value.run_id === document.value.run_id || (await checkout.isLeftAlone(path))) continue;
    missing.push({ path, plan: document.value });
  }
  return { ...checkout, documents, plans: documents.map(({ value }) => value), missing };
}

/** Holds a pull request's plan against the base commit's. Undefined for any other event. */
export async function reviewPlan(
  host: Host,
  head: PlanDocument,
  file: string | undefined,
  inputs: ReviewInputs,
): Promise<Review | undefined> {
  const at = await readBase(host, file ? dirname(file) : ".", inputs);
  if (!at) return undefined;
  const { repository, commit } = at;
  const path = file && repository.pathOf(file);
  const baseBytes = path ? await repository.read(commit, path) : undefined;
  const base = baseBytes && path ? planIn(repository, path, baseBytes) : sameRun(at.documents, head);
  if (base && path && planChanges(base.value, head.value).length > 0 && (await at.isLeftAlone(path))) {
    const hint = "Update the branch, or give actions/checkout no `ref`, so that it checks out the merge.";
    fail(problem("branch_behind", "The base branch has changed this plan since the branch left it.", { file, hint }));
  }
  const editedFolders = base ? await editedEvaluatorFolders(repository, commit, base) : [];
  return reviewOf(at, { head, base, baseBytes, editedFolders });
}

/** For an action that runs a plan and leaves the gate to another. It stops only what the gate would be too late for. */
export async function admitPlan(host: Host, file: string, inputs: ReviewInputs): Promise<Review | undefined> {
  const plan = readPlan(file);
  await refuseBaseCheckout(host, file);
  const review = plan.value.data === "public" ? await reviewPlan(host, plan, file, inputs) : undefined;
  failIfAny(review?.refusals ?? []);
  return review;
}

function planIn(repository: Repository, path: string, bytes: Buffer | undefined): PlanDocument | undefined {
  const file = relative(".", join(repository.root, path));
  return bytes && unlessFailure(() => parsePlan(decodeText(bytes, file), file, { unpinned: true }));
}

/** A plan that moved, or that is known only from its evidence, is found by its name. */
function sameRun(plans: readonly PlanDocument[], { value: { run_id } }: PlanDocument): PlanDocument | undefined {
  const found = plans.filter(({ value }) => value.run_id === run_id);
  const hint = "Give this plan a run_id of its own, or name it in the `plan` input.";
  if (found.length > 1)
    fail(coreProblem("usage", `The base commit has several plans with the run_id ${quote(run_id)}.`, { hint }));
  return found[0];
}
