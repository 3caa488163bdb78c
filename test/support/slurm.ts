import { chmodSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { removeTree } from "../../src/core/tree.ts";
import { CLI } from "./cli.ts";
import { ROOT, tempFolder } from "./files.ts";
import { testHost } from "./host.ts";
import { testSandbox } from "./sandbox.ts";
import { which } from "./tools.ts";

const SCRIPT = join(ROOT, "scripts/test-cluster.sh");

export const SLURM = {
  "Slurm from scripts/test-engines.sh": Boolean(process.env.BENCHLOCK_TEST_CLUSTER),
  "root, to enter the cluster's network": process.getuid?.() === 0,
};

/** The two nodes `n1` and `n2`. Without a folder, the cluster that all tests share. */
export function cluster(folder = process.env.BENCHLOCK_TEST_CLUSTER) {
  const script = (verb, ...args) => execa(SCRIPT, [verb, folder, ...args]);
  const ask = async (...argv) => (await script("run", ...argv)).stdout.split("\n").filter(Boolean);
  const jobs = (states, format = "%i") => ask("squeue", "--noheader", `--states=${states}`, `--format=${format}`);
  /** As the user that `asOrdinaryUser` gave, or as root. */
  const cli = (args, { uid = 0, gid = 0, env, cwd } = {}) => {
    const asUser = ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups"];
    return execa(SCRIPT, ["run", folder, ...asUser, process.execPath, CLI, ...args], { cwd, env, reject: false });
  };
  return {
    script,
    ask,
    jobs,
    active: () => jobs("PENDING,RUNNING,COMPLETING,CONFIGURING,SUSPENDED"),
    /** Starts the CLI with `--executor slurm --json`. */
    start: (args, options) => cli([...args, "--executor", "slurm", "--json"], options),
    cleanup: (options) => cli(["cleanup"], options),
    /** A host whose Slurm commands reach the cluster. `scripts` replace some, and call the real one as `real "$@"`. */
    host(scripts = {}, env = {}) {
      const programs = ["sbatch", "scancel", "sinfo", "squeue", ...Object.keys(scripts)];
      const wrapper = (name) =>
        `#!/bin/sh\nreal() { nsenter --net=${folder}/net ${which(name)} "$@"; }\n${scripts[name] ?? 'real "$@"'}\n`;
      const bin = tempFolder(Object.fromEntries(programs.map((name) => [name, wrapper(name)])));
      for (const name of programs) chmodSync(join(bin, name), 0o755);
      const PATH = `${bin}:${process.env.PATH}`;
      return testHost({ env: { ...process.env, PATH, SLURM_CONF: join(folder, "slurm.conf"), ...env } });
    },
  };
}

/** A sandbox whose steps are jobs under Apptainer. */
export const slurmSandbox = (host, settings) =>
  testSandbox("apptainer", { host, executor: "slurm", slurmSettings: () => settings });

/** A cluster that a test may break. Each of `settings` is a line of slurm.conf. */
export function ownCluster(...settings) {
  const parent = mkdtempSync("/var/tmp/benchlock-slurm-");
  chmodSync(parent, 0o755);
  const folder = join(parent, "c");
  onTestFinished(() => {
    execaSync(SCRIPT, ["stop", folder]);
    removeTree(parent);
  });
  execaSync(SCRIPT, ["start", folder, ...settings], { stdio: "ignore" });
  return cluster(folder);
}
