import * as fs from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { livingPid, processIdentity } from "../../core/process-identity.ts";
import { removeTree } from "../../core/tree.ts";
import { problem } from "../codes.ts";
import {
  CONFINEMENT,
  type Driver,
  type DriverRequest,
  isRoot,
  type Launch,
  type Notes,
  type Running,
  toolUser,
} from "../driver.ts";
import { startChild } from "../drivers/child.ts";
import { held, letStart } from "../held-start.ts";
import { childrenOf, endNamespace, kernelText } from "../processes.ts";
import { type CheckedSif, requireUnchanged } from "./checked-sif.ts";

/** Apptainer shares nearly everything with its host unless it is told otherwise. */
const CONFINED = [
  ["--containall", "--no-init", "--no-eval", "--no-privs", "--no-umask", "--hostname", "benchlock"],
  ["--net", "--network", "none", "--no-home", "--no-mount", "bind-paths,hostfs,cwd,home,tmp,sys"],
].flat();

const UNPACKED = "unpacked-images";

/** What the driver found out when it was opened. A cluster's nodes take it over, and do not hash each image again. */
interface Findings {
  version: string;
  sifs: Record<string, CheckedSif>;
}

export async function openApptainer(host: Host, request: DriverRequest, notes: Notes): Promise<Driver> {
  const findings = (request.findings as Findings | undefined) ?? (await find(host, request));
  const hostRoot = join(notes.folder, "root");
  return {
    name: "apptainer",
    version: findings.version,
    // It can mount no tmpfs of a given size.
    enforces: CONFINEMENT.filter((control) => control !== "tmpfs_limit"),
    user: toolUser(),
    sharesAccess: !isRoot(),
    findings,
    sifs: Object.fromEntries(Object.entries(findings.sifs).map(([image, { sha256 }]) => [image, sha256])),
    async start(launch) {
      const sif = launch.image === undefined ? undefined : requireUnchanged(launch.image, findings.sifs[launch.image]);
      if (!sif && !fs.existsSync(hostRoot)) makeHostRoot(hostRoot, launch.links);
      const argv = apptainerArgv({ ...launch, env: { ...sif?.env, ...launch.env } }, sif?.root ?? hostRoot);
      const env = { PATH: host.env.PATH ?? "", APPTAINER_CONFIGDIR: notes.folder };
      const child = await startChild({ argv, env, cwd: "/" }, { ...launch, stdin: true });
      if (child.pid !== undefined) notes.addLeader(child.pid);
      return started({ ...child, pid: async () => child.pid });
    },
    async close() {
      if (!request.findings) removeTree(join(request.workFolder, UNPACKED));
    },
  };
}

async function find(host: Host, { images, workFolder }: DriverRequest): Promise<Findings> {
  const { apptainerVersion, checkSifs } = await import("./sifs.ts");
  const version = await apptainerVersion(host);
  return { version, sifs: await checkSifs(host, images, join(workFolder, UNPACKED)) };
}

/** An image with nothing but the host's links, such as `/bin`, and the mount points that Apptainer does not make. */
function makeHostRoot(root: string, links: Launch["links"]): void {
  for (const name of ["", "dev", "etc", "proc"]) {
    fs.mkdirSync(join(root, name));
    fs.chmodSync(join(root, name), 0o755);
  }
  for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, join(root, path));
}

function apptainerArgv(launch: Launch, root: string): string[] {
  const { uid, gid } = toolUser();
  // A mount is a line of CSV.
  const field = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const mounts = launch.mounts.flatMap(({ kind, source, target }) => [
    "--mount",
    `type=bind,${field(`source=${source}`)},${field(`destination=${target}`)}${kind === "writable" ? "" : ",ro"}`,
  ]);
  return [
    ["setpriv", "--pdeathsig", "KILL", "prlimit", "--core=0", `--fsize=${launch.fileBytes}`],
    ["apptainer", "--silent", "exec", ...CONFINED, ...(isRoot() ? ["--security", `uid:${uid},gid:${gid}`] : [])],
    [...mounts, "--pwd", launch.cwd, root],
    // Apptainer adds a dozen variables of its own, some with the host's paths.
    ["/usr/bin/env", "-i", ...Object.entries(launch.env).map((pair) => pair.join("="))],
    held(launch, launch.stdin).argv,
  ].flat();
}

/** Apptainer's own failures end with a status that a tool could have too, so the sandbox must first say that it stands. */
async function started(apptainer: Running): Promise<Running> {
  let first: string | undefined;
  await letStart(apptainer, (pid) => {
    first = childrenOf(pid).flatMap((child) => (isFirstOfNamespace(child) && processIdentity(child)) || [])[0];
    if (!first) apptainer.kill();
  });
  if (!first) {
    apptainer.stdout.destroy();
    const excerpt = (await buffer(apptainer.stderr)).toString().slice(-1000);
    const hint = "Run `benchlock doctor --isolation apptainer`. An image needs /bin/sh and /usr/bin/env.";
    fail(problem("sandbox_not_made", "Apptainer could not make the sandbox.", { excerpt, hint }));
  }
  const identity = first;
  return {
    ...apptainer,
    pid: async () => livingPid(identity),
    exited: apptainer.exited.finally(() => endNamespace(identity)),
  };
}

/** Beside the sandbox, Apptainer may have started a program that serves the image. */
function isFirstOfNamespace(pid: number): boolean {
  return /^NSpid:.*\t1$/m.test(kernelText(`/proc/${pid}/status`));
}
