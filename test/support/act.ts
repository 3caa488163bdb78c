import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { ROOT, readJson, tempFolder, writeFiles } from "./files.ts";

/** How workflows name these actions. */
export const USES = "benchlock/benchlock";

const NODE_24 = process.env.BENCHLOCK_TEST_NODE24;

/** For `describeWith`. act runs the committed bundle, so run `npm run bundle` after changing the source. */
export const ACT = ["act", "git", { "Node 24 (BENCHLOCK_TEST_NODE24)": NODE_24 && existsSync(join(NODE_24, "node")) }];

export async function git(cwd, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  return (await execa("git", [...identity, ...args], { cwd })).stdout;
}

/** Commits everything in a folder, making it a repository first if need be, and returns the commit. */
export async function commit(cwd) {
  if (!existsSync(join(cwd, ".git"))) await git(cwd, "init", "--initial-branch=main");
  await git(cwd, "add", "--all");
  await git(cwd, "commit", "--allow-empty", "--message=change");
  return git(cwd, "rev-parse", "HEAD");
}

/** What a runner downloads for `uses`: no source and no node_modules. */
function release() {
  const folder = tempFolder();
  for (const path of ["action.yml", "actions", "package.json", ...readJson(ROOT, "package.json").files]) {
    if (existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  return folder;
}

/**
 * Runs the workflows of the repository at `cwd` under act, offline, with jobs on this machine and on Node 24. `service`
 * is an `artifactService`. `log` holds every job's output, step summaries included.
 */
export async function act(cwd, { event = "push", payload, workflow, service, env = {}, secrets = {}, args = [] } = {}) {
  const home = writeFiles(tempFolder(), { "event.json": payload ?? {} });
  const pairs = (flag, values) => Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  const { exitCode, all } = await execa(
    "act",
    [
      event,
      ...(workflow ? ["--workflows", workflow] : []),
      ...["--eventpath", join(home, "event.json"), "--action-cache-path", join(home, "cache")],
      ...["-P", "ubuntu-latest=-self-hosted", "-P", "ubuntu-24.04=-self-hosted"],
      ...["--local-repository", `${USES}@v1=${release()}`, "--no-cache-server", "--container-daemon-socket", "-"],
      ...["--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"],
      ...pairs("--env", { ...service?.env, GITHUB_API_URL: service?.url ?? "", ...env }),
      ...pairs("--secret", { GITHUB_TOKEN: "stand-in", ...secrets }),
      ...args,
    ],
    {
      cwd,
      reject: false,
      all: true,
      env: {
        ACT_DISABLE_VERSION_CHECK: "1",
        XDG_CONFIG_HOME: home,
        XDG_CACHE_HOME: home,
        PATH: `${NODE_24}${delimiter}${process.env.PATH}`,
      },
    },
  );
  return { exitCode, log: all };
}
