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
    rootWrite: await attempt(() => write("/.probe", "wx")),
    temporaryWrite: await attempt(() => write(`${process.env.TMPDIR}/probe`, "wx")),
    canaryDigest: await attempt(() => createHash("sha256").update(fs.readFileSync(canary)).digest("hex")),
    canaryWrite: await attempt(() => write(canary, "a")),
    sockets: present(sockets),
    credentials: filled,
    variables: Object.keys(process.env),
  }),
);
