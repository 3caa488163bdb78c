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

/** Inputs for an action on a `gatedRepository`, and changes to one. */
export const INPUTS = { plan: "plan.json", slot: "caller=tools/caller", isolation: "none", token: "stand-in" };
export const LOSES_ONE = { "tools/caller": finding(60, 80) };
export const lowerThreshold = (plan) => Object.assign(plan.gate.thresholds[0], { min: 0.5 });
export const allowNoDrop = (plan) =>
  Object.assign(plan.gate, { thresholds: [{ type: "snv", metric: "recall", max_drop: 0 }] });
export const acceptance = ({ log }) => /a maintainer adds (sha256:\w+)/.exec(log)[1];

export const pullRequestEvent = (base, head = undefined, branch = "main") => ({
  pull_request: { base: { sha: base, ref: branch }, head: { sha: head, ref: "change" } },
  repository: { default_branch: "main" },
});

/** The artifact service and the few GitHub API calls that find an earlier run's artifact. Add to `runs` to list one. */
export async function github(repository = "lab/pipeline") {
  const runs = [];
  const forks = {};
  const service = await artifactService({
    rest({ pathname }) {
      const fork = forks[decodeURIComponent(pathname.split("/compare/")[1] ?? "")];
      if (fork) return { json: { merge_base_commit: { sha: fork } } };
      const [, kind, id] = /^\/repos\/[^/]+\/[^/]+\/actions\/(runs|artifacts)(?:\/(\d+)\/\w+)?$/.exec(pathname) ?? [];
      if (kind === "artifacts" && service.artifacts.find((it) => it.id === Number(id)).expired)
        return { status: 410, json: { message: "Artifact has expired" } };
      if (kind === "artifacts") return { status: 302, headers: { location: service.blobUrl({ id }) } };
      if (!id) return kind && { json: { total_count: runs.length, workflow_runs: runs } };
      const found = service.artifacts.filter(({ run }) => run === Number(id));
      return {
        json: {
          total_count: found.length,
          artifacts: found.map(({ id, name, digest, created_at }) => ({
            id,
            name,
            digest,
            created_at,
            size_in_bytes: 1,
          })),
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
    /** The commit at which two histories met, by `BRANCH...COMMIT`. */
    forks,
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
    /** The environment of an action in a new run. */
    event(name, payload) {
      service.run += 1;
      const file = join(tempFolder({ "event.json": payload }), "event.json");
      return { ...env, GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file };
    },
    pullRequest(base) {
      return this.event("pull_request", pullRequestEvent(base));
    },
  };
}
