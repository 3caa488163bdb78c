import { readFileSync } from "node:fs";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";

/** The parts of a webhook payload that benchlock reads. */
interface EventPayload {
  pull_request?: {
    base?: { sha?: string; ref?: string };
    head?: { sha?: string };
    merged?: boolean;
    merge_commit_sha?: string;
  };
  merge_group?: { base_sha?: string; base_ref?: string; head_sha?: string };
  repository?: { default_branch?: string };
  workflow_run?: { event?: string };
  issue?: { pull_request?: object };
}

/** A pull request, or a merge queue's group of them. */
export interface PullRequest {
  base: string;
  /** GitHub names both of these. An event that was written by hand, as for act, may name neither. */
  branch?: string;
  head?: string;
  /** What it became on its base branch, once it is merged. Until then, GitHub's value can be of an earlier head. */
  merged?: string;
}

export function eventPayload({ env }: Host): EventPayload {
  return env.GITHUB_EVENT_PATH ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8")) : {};
}

/**
 * These run a commit's own workflow on that very commit. A `pull_request` run takes both from a merge with a branch of
 * its author's choice, and can put what it likes in its artifacts.
 */
export const isTrustedEvent = (name = ""): boolean =>
  ["push", "workflow_dispatch", "schedule", "merge_group"].includes(name);

export function isPullRequestEvent(name: string | undefined): boolean {
  return /^(pull_request|merge_group)/.test(name ?? "");
}

/** Undefined for any other event. */
export function pullRequestOf(host: Host): PullRequest | undefined {
  if (!isPullRequestEvent(host.env.GITHUB_EVENT_NAME)) return undefined;
  const { pull_request: request, merge_group: group } = eventPayload(host);
  const base = request?.base?.sha ?? group?.base_sha ?? "";
  if (!/^[0-9a-f]{40,64}$/.test(base)) fail(problem("base_unreadable", "The event names no base commit."));
  return {
    base,
    branch: request?.base?.ref ?? group?.base_ref?.replace(/^refs\/heads\//, ""),
    head: request?.head?.sha ?? group?.head_sha,
    merged: request?.merged ? request.merge_commit_sha : undefined,
  };
}
