import { text } from "node:stream/consumers";
import { execa } from "execa";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { livingPid, processIdentity } from "../../core/process-identity.ts";
import { problem } from "../codes.ts";
import { FIXED_ENVIRONMENT } from "../defaults.ts";
import { CONFINEMENT, type Driver, isRoot, type Launch, type PlacedMount, toolUser } from "../driver.ts";
import { endNamespace } from "../processes.ts";
import { startChild } from "./child.ts";

const NAMESPACES = ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"];

export async function openBubblewrap(host: Host): Promise<Driver> {
  const PATH = host.env.PATH ?? (FIXED_ENVIRONMENT.PATH as string);
  const bwrap = (...args: string[]) => execa("bwrap", args, { env: { PATH }, extendEnv: false, reject: false });
  const [version, trial] = await Promise.all([
    bwrap("--version"),
    bwrap(...NAMESPACES, "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"),
  ]);
  if (version.failed) {
    fail(problem("sandbox_unavailable", "bubblewrap is not installed.", { hint: "Install the package `bubblewrap`." }));
  }
  const number = version.stdout.replace("bubblewrap ", "");
  if (/^0\.[0-6]\./.test(number)) {
    const hint = "Install bubblewrap 0.7 or later, or use Docker or Podman.";
    fail(problem("sandbox_unavailable", `bubblewrap ${number} cannot bound the size of a tmpfs.`, { hint }));
  }
  if (trial.failed) {
    const hint =
      "Allow user namespaces. On Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.";
    fail(problem("sandbox_unavailable", `bubblewrap cannot make a sandbox here: ${trial.stderr}`, { hint }));
  }
  return {
    name: "bubblewrap",
    version: number,
    enforces: CONFINEMENT,
    user: toolUser(),
    sharesAccess: !isRoot(),
    async start(launch) {
      // `TMPDIR` marks bubblewrap's own processes as this run's. The tool never sees it.
      const env = { PATH, TMPDIR: `${launch.folder}/` };
      const child = await startChild({ argv: bubblewrapArgv(launch), env, cwd: "/", report: true }, launch);
      const init = text(child.report as NodeJS.ReadableStream).then(
        (report) => processIdentity(Number(/"child-pid": (\d+)/.exec(report)?.[1])),
        () => undefined,
      );
      const exited = child.exited.finally(async () => endNamespace((await init) ?? ""));
      return { ...child, exited, pid: async () => livingPid((await init) ?? "") };
    },
    async close() {},
  };
}

export function bubblewrapArgv(launch: Launch): string[] {
  const { uid, gid } = toolUser();
  // In a user namespace of root's, a tool would still own root's files. So root really becomes another user.
  const [privileges, becomeUser] = isRoot()
    ? [
        ["CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"].flatMap((name) => ["--cap-add", name]),
        [
          "/usr/bin/setpriv",
          `--reuid=${uid}`,
          `--regid=${gid}`,
          "--clear-groups",
          "--inh-caps=-all",
          "--bounding-set=-all",
        ],
      ]
    : [["--unshare-user"], []];
  return [
    ["bwrap", ...NAMESPACES, "--hostname", "benchlock", "--die-with-parent", "--new-session", "--info-fd", "3"],
    ["--cap-drop", "ALL", ...privileges],
    [
      "--proc",
      "/proc",
      "--dev",
      "/dev",
      ...mountArguments({ kind: "tmpfs", target: "/dev/shm", bytes: launch.limits.memory_bytes }),
    ],
    ...Object.entries(launch.links).map(([path, target]) => ["--symlink", target, path]),
    ...launch.mounts.map(mountArguments),
    ["--remount-ro", "/dev", "--remount-ro", "/", "--", ...becomeUser],
    // The step's variables come after the change of user, so that `LD_PRELOAD` cannot reach a privileged process.
    ["/usr/bin/env", "-i", "-C", launch.cwd, "--", ...Object.entries(launch.env).map((pair) => pair.join("="))],
    ["/usr/bin/prlimit", "--core=0", `--fsize=${launch.fileBytes}`, "--", ...launch.argv],
  ].flat();
}

function mountArguments(mount: PlacedMount): string[] {
  // bubblewrap would make a file's parents closed to all but their owner.
  const parent = ["--dir", mount.target.replace(/\/[^/]*$/, "") || "/"];
  if (mount.kind === "tmpfs")
    return [...parent, "--perms", "1777", "--size", `${mount.bytes}`, "--tmpfs", mount.target];
  return [...parent, mount.kind === "writable" ? "--bind" : "--ro-bind", mount.source, mount.target];
}
