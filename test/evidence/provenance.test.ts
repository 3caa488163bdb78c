import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf } from "../../src/core/digest.ts";
import { Recorder } from "../../src/evidence/recorder.ts";
import { runGit } from "../../src/frontends/programs.ts";
import { call } from "../support/commands.ts";
import { readJson, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";

const SHA = "ab".repeat(20);
const ACTIONS = {
  GITHUB_SERVER_URL: "https://github.com",
  GITHUB_REPOSITORY: "lab/pipeline",
  GITHUB_RUN_ID: "42",
  GITHUB_RUN_ATTEMPT: "2",
  GITHUB_SHA: SHA,
};

async function provenanceIn(cwd, env = {}, work = async () => []) {
  const out = join(cwd, `evidence-${Math.random()}`);
  const host = testHost({ env, git: (args) => runGit(args, { cwd }) });
  await new Recorder(host, { out }).record(work, () => ({ kind: "wdl-run", plan_digest: digestOf({}), status: "X" }));
  expect((await call("verify", { dir: out })).codes.filter((code) => code !== "run_failed")).toEqual([]);
  return readJson(out, "manifest.json").provenance;
}

function repository() {
  const cwd = tempFolder();
  writeFiles(cwd, { "plan.json": "{}" });
  const git = (...args) => String(execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd }));
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");
  return { cwd, commit: git("rev-parse", "HEAD").trim() };
}

test("dates a run, even a failed one, and claims no commit outside a checkout", async () => {
  const before = new Date().toISOString();
  const slowFailure = () => new Promise((_, reject) => setTimeout(reject, 20, new Error("broken")));
  const { started_at, finished_at, ...rest } = await provenanceIn(tempFolder(), {}, slowFailure);
  expect([before <= started_at, started_at < finished_at, finished_at.endsWith("Z")]).toEqual([true, true, true]);
  expect(rest).toEqual({});
});

test("names the checkout's commit, and tells an edited file from the evidence's own", async () => {
  const { cwd, commit } = repository();
  expect(await provenanceIn(cwd)).toMatchObject({ commit, clean: true });
  writeFiles(cwd, { "plan.json": "[]" });
  expect(await provenanceIn(cwd, ACTIONS)).toMatchObject({ commit, clean: false });
});

test("names the workflow run, and keeps out an address that holds a credential", async () => {
  expect(await provenanceIn(tempFolder(), ACTIONS)).toMatchObject({
    commit: SHA,
    repository: "https://github.com/lab/pipeline",
    ci_run: "https://github.com/lab/pipeline/actions/runs/42/attempts/2",
  });
  const leaky = await provenanceIn(tempFolder(), { ...ACTIONS, GITHUB_SERVER_URL: "https://me:secret@github.com" });
  expect(Object.keys(leaky)).toEqual(["finished_at", "started_at"]);
});
