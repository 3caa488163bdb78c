import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { which } from "./tools.ts";

const { env } = process;

/** The IDs of the images that `scripts/test-engines.sh start` makes. Each has bash and the usual commands. */
export const IMAGES = {
  /** bcftools and freebayes. */
  callers: env.BENCHLOCK_TEST_IMAGE_CALLERS,
  samtools: env.BENCHLOCK_TEST_IMAGE_SAMTOOLS,
  fastqc: env.BENCHLOCK_TEST_IMAGE_FASTQC,
};

/** What each driver needs, for `describeWith`. Only the engines that the script started count as present. */
export const NEEDS = {
  docker: { "Docker from scripts/test-engines.sh": Boolean(IMAGES.callers && env.DOCKER_HOST) },
  podman: { "Podman from scripts/test-engines.sh": Boolean(IMAGES.callers && env.CONTAINERS_CONF && which("podman")) },
  bubblewrap: "bwrap",
  none: "bash",
};

/** Options for `benchlock()` and `start()` that run the CLI as a user other than root, who owns the given folders. */
export function asOrdinaryUser(...folders) {
  if (process.getuid() !== 0) return { env: {} };
  const id = (flag) => Number(execFileSync("id", [flag, env.BENCHLOCK_TEST_USER], { encoding: "utf8" }));
  const [uid, gid] = [id("-u"), id("-g")];
  for (const folder of folders) execFileSync("chown", ["-R", `${uid}:${gid}`, folder]);
  const home = env.BENCHLOCK_TEST_USER_HOME;
  const podman = { XDG_RUNTIME_DIR: join(home, "run"), CONTAINERS_STORAGE_CONF: join(home, "storage.conf") };
  return { uid, gid, env: { HOME: home, ...podman } };
}

export const ORDINARY_USER = { "an ordinary user": process.getuid?.() !== 0 || Boolean(env.BENCHLOCK_TEST_USER) };
