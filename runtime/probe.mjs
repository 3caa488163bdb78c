// Runs inside a sandbox, and prints what it sees as JSON. It judges nothing, and connects only to two ports on
// loopback: the one that the run opened on the host, and its own.
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { connect, createServer } from "node:net";

const { hostPort, canary, sockets, credentials } = JSON.parse(process.argv[2]);

/** What `work` returns, or the code of its error. */
async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    return error.code ?? error.name;
  }
}

async function reach(port) {
  const socket = connect({ host: "127.0.0.1", port });
  await once(socket, "connect", { signal: AbortSignal.timeout(10_000) }).finally(() => socket.destroy());
  return "connected";
}

async function reachOwnListener() {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  return reach(server.address().port).finally(() => server.close());
}

function write(path, flag) {
  fs.writeFileSync(path, "probe", { flag });
  return "written";
}

const read = (path) => attempt(() => fs.readFileSync(path, "utf8"));
const present = (paths) => paths.filter((path) => fs.existsSync(path));
const isEmptyFolder = (path) => attempt(() => fs.readdirSync(path).length === 0);

// In cgroup v1 an engine mounts the container's own groups. In v2 it does so only with a cgroup namespace.
const group = /^0::(.*)$/m.exec(await read("/proc/self/cgroup"))?.[1] ?? "";
const limit = (inV2, inV1) => read(present([`/sys/fs/cgroup${group}/${inV2}`])[0] ?? `/sys/fs/cgroup/${inV1}`);

const filled = [];
for (const path of present(credentials)) if ((await isEmptyFolder(path)) !== true) filled.push(path);

process.stdout.write(
  JSON.stringify({
    // Before its own listener opens, which could get the same port.
    hostListener: await attempt(() => reach(hostPort)),
    loopback: await attempt(reachOwnListener),
    devices: await read("/proc/net/dev"),
    routes4: await read("/proc/net/route"),
    routes6: await read("/proc/net/ipv6_route"),
    status: await read("/proc/self/status"),
    securityLabel: await read("/proc/self/attr/current"),
    limits: {
      cpu_limit: await limit("cpu.max", "cpu/cpu.cfs_quota_us"),
      memory_limit: await limit("memory.max", "memory/memory.limit_in_bytes"),
      swap_limit: await limit("memory.swap.max", "memory/memory.memsw.limit_in_bytes"),
      process_limit: await limit("pids.max", "pids/pids.max"),
    },
    rootWrite: await attempt(() => write("/.probe", "wx")),
    temporaryWrite: await attempt(() => write(`${process.env.TMPDIR}/probe`, "wx")),
    canaryDigest: await attempt(() => createHash("sha256").update(fs.readFileSync(canary)).digest("hex")),
    canaryWrite: await attempt(() => write(canary, "a")),
    sockets: present(sockets),
    credentials: filled,
    variables: Object.keys(process.env),
  }),
);
