import { readFileSync } from "node:fs";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";

/** The parts of a webhook payload that benchlock reads. */
export interface EventPayload {
  pull_request?: { base?: { sha?: string }; head?: { sha?: string } };
  merge_group?: { base_sha?: string };
  workflow_run?: { event?: string };
  issue?: { pull_request?: object };
}

export function eventPayload({ env }: Host): EventPayload {
  return env.GITHUB_EVENT_PATH ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8")) : {};
}

export function isPullRequestEvent(name: string | undefined): boolean {
  return /^(pull_request|merge_group)/.test(name ?? "");
}

/** The base that the event of a pull request or a merge queue names; undefined for any other event. */
export function baseCommit(host: Host): string | undefined {
  if (!isPullRequestEvent(host.env.GITHUB_EVENT_NAME)) return undefined;
  const { pull_request, merge_group } = eventPayload(host);
  const commit = pull_request?.base?.sha ?? merge_group?.base_sha ?? "";
  return /^[0-9a-f]{40,64}$/.test(commit)
    ? commit
    : fail(problem("base_unreadable", "The event names no base commit."));
}
