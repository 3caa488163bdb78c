import { dirname } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { ACCEPTED_FILE } from "../../gate/review/pull-request.ts";
import { problem } from "./codes.ts";
import { type PullRequest, pullRequestOf } from "./event.ts";
import { withToken } from "./git.ts";
import { Repository } from "./repository.ts";
import type { ReviewInputs } from "./review-inputs.ts";

/** A pull request as the job has checked it out. */
export interface Checkout {
  repository: Repository;
  /** The commit that the pull request would change. */
  commit: string;
  /** Text that holds the digest of each change that a maintainer accepts. */
  accepted: string;
  /** Whether the path is as the pull request found it, so that any difference from `commit` is the base branch's doing. */
  isLeftAlone(path: string): Promise<boolean>;
}

/** The checkout that holds `folder`, with its base commit fetched. Undefined when the event is not a pull request's. */
export async function openCheckout(host: Host, folder: string, inputs: ReviewInputs): Promise<Checkout | undefined> {
  const request = pullRequestOf(host);
  if (!request) return undefined;
  const repository = new Repository(withToken(host, inputs.token), folder);
  const head = await requireCheckedOut(repository, request);
  // GitHub tests a merge into the branch as it is now, and the base that the event names can be older than that.
  const commit =
    (await mergedInto(repository, "HEAD", request)) ??
    (await mergedInto(repository, host.env.GITHUB_SHA ?? "HEAD", request)) ??
    request.base;
  await repository.fetch(commit);
  return {
    repository,
    commit,
    accepted: `${inputs.accept ?? ""}\n${await acceptedOnBase(repository, commit, request)}`,
    async isLeftAlone(path) {
      // A merge has all of its base, so only a head that is checked out by itself can lag behind.
      if (head !== request.head) return false;
      const now = await repository.hashOf(head, path);
      const forks = await repository.forkPoints(head, commit);
      const before = await Promise.all(forks.map((fork) => repository.hashOf(fork, path)));
      return before.length > 0 && before.every((hash) => hash === now);
    },
  };
}

/** For an action that needs no base commit. This event checks the base out by default, which would then pass. */
export async function refuseBaseCheckout(host: Host, file: string): Promise<void> {
  const request = host.env.GITHUB_EVENT_NAME === "pull_request_target" && pullRequestOf(host);
  if (request) await requireCheckedOut(new Repository(host, dirname(file)), request);
}

/** Returns the commit that is checked out. */
async function requireCheckedOut(repository: Repository, request: PullRequest): Promise<string> {
  const head = await repository.head();
  if ([request.head ?? head, request.merged].includes(head) || (await mergedInto(repository, head, request)))
    return head;
  const message = `The checkout is at ${head.slice(0, 12)}, which is neither the pull request's head nor its merge.`;
  const hint =
    "Run on `pull_request`, and give actions/checkout no `ref`. Under `pull_request_target` it checks out the base.";
  return fail(problem("checkout_not_pull_request", message, { hint }));
}

/** What a commit merges the pull request's head with, if it is such a merge. */
async function mergedInto(repository: Repository, commit: string, { head }: PullRequest): Promise<string | undefined> {
  const parents = (await repository.parents(commit)) ?? [];
  const others = parents.filter((parent) => parent !== head);
  return parents.length === 2 && others.length === 1 ? others[0] : undefined;
}

/** A job that is run again keeps its base commit, so the list is read from where the base branch is now. */
async function acceptedOnBase(repository: Repository, commit: string, { branch }: PullRequest): Promise<string> {
  const tip = (branch && (await repository.tipOf(branch))) || commit;
  await repository.fetch(tip);
  return String((await repository.read(tip, ACCEPTED_FILE)) ?? "").replace(/#.*/g, "");
}
