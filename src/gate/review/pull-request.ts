import { pinOf } from "../../comparison/evaluation/policy.ts";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import type { Plan } from "../../comparison/plan/schema.ts";
import { type Digest, digestOf, sha256 } from "../../core/digest.ts";
import type { Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { type Check, check, problemsOfChecks } from "../checks.ts";
import { problem } from "../codes.ts";
import { describeGateChange } from "./gate-changes.ts";
import { changeDigest, disclosedInputs, planChanges, publishedInputs } from "./plan-changes.ts";

/** What the commit that a pull request would change holds. */
export interface BaseCommit {
  commit: string;
  plans: readonly Plan[];
  /** Those of `plans` that the pull request no longer has at their path, under their `run_id`. */
  missing: readonly { path: string; plan: Plan }[];
  /** Text that holds the digest of each change that a maintainer accepts. */
  accepted: string;
}

/** A plan of the pull request, and what the base commit has in its place. */
export interface Proposal {
  head: PlanDocument;
  /** Absent for a new plan. */
  base?: PlanDocument;
  /** The base commit's file at the plan's path, valid or not. */
  baseBytes?: Buffer;
  /** The evaluator's runtime folders that differ, each with Git's hash of what it holds now. */
  editedFolders: readonly { path: string; tree: string }[];
}

export interface Review extends Pick<Proposal, "base"> {
  commit: string;
  /** Whose gate applies: the base commit's, unless the plan is new or its changes were accepted. */
  policy: PlanDocument;
  /** A failed check for each change that nobody accepted, and a passed one for each that someone did. */
  checks: Check[];
  /** Why nothing may run. Data that is newly declared public would be in the log before the gate could fail. */
  refusals: Problem[];
}

/** Read from the base branch. A pull request from a fork gets no repository variable to fill `accept` with. */
export const ACCEPTED_FILE = ".github/benchlock-accepted";

export function acceptHint(digest: Digest): string {
  return `If this is meant, a maintainer adds ${digest} as a line of ${ACCEPTED_FILE} on the base branch, or to the variable that fills the action's \`accept\` input, and runs the job again.`;
}

export function reviewOf(at: BaseCommit, { head, base, baseBytes, editedFolders }: Proposal): Review {
  const changes = base ? planChanges(base.value, head.value) : [];
  const newlyPublic = head.value.data === "public" && base?.value.data !== "public";
  const reused = base && newlyPublic ? [] : disclosedInputs(at.plans, head.value);
  // The base's word that its data is public does not cover a file that takes the place of one of its own.
  const replaced = publishedInputs(head.value).filter((id) => changes.some(({ input }) => input === id));
  const unpinned = [...editedFolders.map(({ tree }) => tree), ...reused.map((id) => pinOf(head.value, id))];
  const digest = changeDigest(base?.value ?? sha256(baseBytes ?? ""), head.value, unpinned);
  const others = [
    ...(baseBytes && !base ? ["replaces a plan that the base commit holds in an invalid form"] : []),
    ...editedFolders.map(({ path }) => `changes ${quote(path)}, a runtime folder of the evaluator`),
    ...reused.map((id) => `declares the input ${quote(id)} public, which another plan holds as patient data`),
  ];
  const detailOf = (field: string) => (field === "gate" ? describeGateChange(base?.value.gate, head.value.gate) : "");
  const changeChecks = [
    ...changes.map(({ field, what }) => acceptanceCheck(at, "plan_changed", what, digest, detailOf(field))),
    ...others.map((what) => acceptanceCheck(at, "plan_changed", what, digest)),
  ];
  const accepted = changeChecks.every(({ passed }) => passed);
  const checks = [...changeChecks, ...deletionChecks(at)];
  return {
    commit: at.commit,
    base,
    policy: base && !(accepted && changes.length > 0) ? base : head,
    checks,
    refusals: !accepted && (newlyPublic || reused.length + replaced.length > 0) ? problemsOfChecks(checks) : [],
  };
}

/** A plan that is moved or renamed counts as deleted, since a workflow's pattern may no longer find it. */
export function deletionChecks(at: BaseCommit): Check[] {
  return at.missing.map(({ path, plan }) =>
    acceptanceCheck(at, "plan_deleted", `deletes, breaks or renames the plan ${quote(path)}`, changeDigest(plan)),
  );
}

/** A key that no plan of the base commit has. Whoever holds it could read the callsets and logs that are sealed to it. */
export function recipientChecks(at: BaseCommit, head: Plan): Check[] {
  const recipientsOf = ({ lockbox }: Plan) => lockbox?.recipients ?? [];
  const added = recipientsOf(head).filter((key) => !at.plans.flatMap(recipientsOf).includes(key));
  const digest = digestOf({ recipients: added });
  return added.map((key) =>
    acceptanceCheck(at, "plan_changed", `seals callsets to a new recipient, ${quote(key)}`, digest),
  );
}

function acceptanceCheck(
  at: BaseCommit,
  code: "plan_changed" | "plan_deleted",
  what: string,
  digest: Digest,
  detail = "",
): Check {
  const accepted = at.accepted.includes(digest);
  const observed = accepted ? "accepted" : "not accepted";
  return check(
    { name: `The pull request ${what}`, requirement: "accepted by a maintainer", observed },
    !accepted && problem(code, `This pull request ${what}.${detail}`, { hint: acceptHint(digest) }),
  );
}
