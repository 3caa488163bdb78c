import { join } from "node:path";
import { commit } from "./act.ts";
import { artifactService } from "./artifact-service.ts";
import { call } from "./commands.ts";
import { readJson, tempFolder, writeFiles } from "./files.ts";
import { caller, project, script, vcf } from "./plans.ts";

export const WORKFLOW = ".github/workflows/gate.yml";

/** The source of a caller that finds the truth's variants at the given positions, of 60, 80 and 120. */
export const finding = (...positions) => script(`cat > "$2" <<'END'\n${vcf(positions, "caller")}END`);

/** A repository whose plan gates a caller that the workflow passes in through a slot. Its first commit is `base`. */
export async function gatedRepository(edit = () => {}, files = {}) {
  const { cwd, plan } = project(
    (it) => {
      it.data = "public";
      it.comparators = [caller("ours", { tool: { executable: { slot: "caller" }, version_argv: ["--version"] } })];
      it.evaluation = { builtin: "allele-match" };
      it.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.9 }] };
      edit(it);
    },
    { "tools/caller": finding(60, 80, 120), ...files },
  );
  const base = await commit(cwd);
  /** Commits changed files and a changed plan, pinned again as its author would. */
  async function propose(changed, editPlan = () => {}) {
    const value = readJson(plan);
    editPlan(value);
    writeFiles(cwd, { ...changed, "plan.json": value });
    const { codes } = await call("pin", { file: plan, update: true });
    if (codes.length > 0) throw new Error(`pin failed: ${codes}`);
    return commit(cwd);
  }
  return { cwd, base, propose };
}

export const pullRequestEvent = (base) => ({
  pull_request: { base: { sha: base, ref: "main" }, head: { ref: "change" } },
});

/** The artifact service and the few GitHub API calls that find an earlier run's artifact. Add to `runs` to list one. */
export async function github(repository = "lab/pipeline") {
  const runs = [];
  const service = await artifactService({
    rest({ pathname }) {
      const [, kind, id] = /^\/repos\/[^/]+\/[^/]+\/actions\/(runs|artifacts)(?:\/(\d+)\/\w+)?$/.exec(pathname) ?? [];
      if (kind === "artifacts") return { status: 302, headers: { location: service.blobUrl({ id }) } };
      if (!id) return kind && { json: { total_count: runs.length, workflow_runs: runs } };
      const found = service.artifacts.filter(({ run }) => run === Number(id));
      return {
        json: {
          total_count: found.length,
          artifacts: found.map(({ id, name, digest }) => ({ id, name, digest, size_in_bytes: 1 })),
        },
      };
    },
  });
  const env = {
    ...service.env,
    GITHUB_API_URL: service.url,
    GITHUB_WORKFLOW_REF: `${repository}/${WORKFLOW}@refs/pull/1/merge`,
  };
  return {
    service,
    runs,
    env,
    /** Lists the current run as a successful push of `commit`, and starts the next run. */
    finishPush(head_sha, fields = {}) {
      runs.push({
        id: service.run,
        head_sha,
        event: "push",
        conclusion: "success",
        path: WORKFLOW,
        head_repository: { full_name: repository },
        ...fields,
      });
      service.run += 1;
    },
    /** The environment of a step in a new run of a pull request against `base`. */
    pullRequest(base) {
      service.run += 1;
      const event = join(tempFolder({ "event.json": pullRequestEvent(base) }), "event.json");
      return { ...env, GITHUB_EVENT_NAME: "pull_request", GITHUB_EVENT_PATH: event };
    },
  };
}
