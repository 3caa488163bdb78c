import { setTimeout } from "node:timers/promises";
import type { FindOptions } from "@actions/artifact";
import { getOctokit } from "@actions/github";
import type { Host } from "../../core/host.ts";
import { isTrustedEvent } from "./event.ts";

const FIRST_POLL_MS = 1000;
const LONGEST_POLL_MS = 30_000;

/** The runs of the job's own workflow in its own repository, as GitHub's API lists them. */
export class WorkflowRuns {
  readonly #host: Host;
  readonly #token: string;
  readonly #github: ReturnType<typeof getOctokit>;
  readonly #repository: { owner: string; repo: string };

  constructor(host: Host, token: string) {
    const [owner = "", repo = ""] = (host.env.GITHUB_REPOSITORY ?? "").split("/");
    this.#host = host;
    this.#token = token;
    this.#github = getOctokit(token);
    this.#repository = { owner, repo };
  }

  /** The IDs of a commit's trusted runs that succeeded, newest first. Then those that succeed within `minutes`. */
  async *successesAt(commit: string, minutes: number): AsyncGenerator<number> {
    const deadline = Date.now() + minutes * 60_000;
    const given = new Set<number>();
    const meter = this.#host.progress("Waiting for the run that gives the baseline");
    try {
      for (let pause = FIRST_POLL_MS; ; pause = Math.min(2 * pause, LONGEST_POLL_MS)) {
        const runs = await this.#trustedAt(commit);
        for (const { id } of runs.filter(({ id, conclusion }) => conclusion === "success" && !given.has(id))) {
          given.add(id);
          yield id;
        }
        if (runs.every(({ conclusion }) => conclusion) || Date.now() >= deadline) return;
        await setTimeout(pause, undefined, { signal: this.#host.signal });
      }
    } finally {
      meter.done();
    }
  }

  async isRunningAt(commit: string): Promise<boolean> {
    return (await this.#trustedAt(commit)).some(({ conclusion }) => !conclusion);
  }

  async ranOnlyAsPullRequest(commit: string): Promise<boolean> {
    const runs = await this.#at(commit);
    return runs.length > 0 && !runs.some(({ event }) => isTrustedEvent(event));
  }

  /** The newest commit of `branch` that `commit` descends from. */
  async forkPoint(branch: string, commit: string): Promise<string> {
    const query = { ...this.#repository, basehead: `${branch}...${commit}`, per_page: 1 };
    return (await this.#github.rest.repos.compareCommitsWithBasehead(query)).data.merge_base_commit.sha;
  }

  artifactsOf(workflowRunId: number): FindOptions {
    const { owner, repo } = this.#repository;
    return { findBy: { token: this.#token, workflowRunId, repositoryOwner: owner, repositoryName: repo } };
  }

  async #trustedAt(commit: string) {
    return (await this.#at(commit)).filter(({ event }) => isTrustedEvent(event));
  }

  async #at(commit: string) {
    const { GITHUB_REPOSITORY: repository, GITHUB_WORKFLOW_REF: reference, GITHUB_WORKFLOW: name } = this.#host.env;
    const query = { ...this.#repository, head_sha: commit, per_page: 100 };
    return (await this.#github.paginate(this.#github.rest.actions.listWorkflowRunsForRepo, query)).filter(
      (it) =>
        it.head_sha === commit &&
        it.head_repository?.full_name === repository &&
        (reference ? reference.startsWith(`${repository}/${it.path}@`) : it.name === name),
    );
  }
}
