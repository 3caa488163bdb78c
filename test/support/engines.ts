import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";
import { withImageStore } from "../../src/isolation/image-store.ts";
import { tempFolder } from "./files.ts";
import { testHost } from "./host.ts";
import { which } from "./tools.ts";

const { env } = process;

/** The IDs of the images that `scripts/test-engines.sh start` makes. Each has bash and the usual commands. */
export const IMAGES = {
  /** bcftools and freebayes. */
  callers: env.BENCHLOCK_TEST_IMAGE_CALLERS,
  /** Those, with bwa and samtools. */
  pipeline: env.BENCHLOCK_TEST_IMAGE_PIPELINE,
  samtools: env.BENCHLOCK_TEST_IMAGE_SAMTOOLS,
  fastqc: env.BENCHLOCK_TEST_IMAGE_FASTQC,
};

/** What each driver needs, for `describeWith`. Only the engines that the script started count as present. */
export const NEEDS = {
  docker: { "Docker from scripts/test-engines.sh": Boolean(IMAGES.callers && env.DOCKER_HOST) },
  podman: { "Podman from scripts/test-engines.sh": Boolean(IMAGES.callers && env.CONTAINERS_CONF && which("podman")) },
  bubblewrap: "bwrap",
  apptainer: {
    "Apptainer, and images from scripts/test-engines.sh": Boolean(env.BENCHLOCK_SIF_DIR && which("apptainer")),
  },
  none: "bash",
};

/** Makes the SIF of a test image, once for all tests. */
export const pullSif = (image) => withImageStore(testHost(), "", "apptainer", (fetch) => fetch(image));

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

/** The names of an engine's containers and volumes that have a label. `user` comes from `asOrdinaryUser`. */
export function labelled(engine, label, user = {}) {
  const list = (...args) =>
    execaSync(engine, [...args, "--quiet", "--filter", `label=${label}`], { ...user, cwd: "/", lines: true }).stdout;
  return [...list("ps", "--all"), ...list("volume", "ls")];
}

/** The processes whose command line matches a mark that the test made up. */
export function processesWith(mark) {
  return readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && new RegExp(mark).test(commandLineOf(pid)));
}

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trimEnd();
  } catch {
    // It has just ended.
    return "";
  }
}

/** Builds an image on the callers' one from Dockerfile lines and files, in the test's Docker. Returns its ID. */
export function derivedImage(lines, files, adjust = (_folder) => {}) {
  const docker = (...args) => execaSync("docker", args).stdout;
  const container = docker("create", IMAGES.callers, "/bin/true");
  try {
    const folder = tempFolder(files);
    chmodSync(folder, 0o755);
    adjust(folder);
    docker("cp", `${folder}/.`, `${container}:/`);
    const id = docker("commit", ...lines.flatMap((line) => ["--change", line]), container);
    onTestFinished(() => execaSync("docker", ["rmi", "--force", id], { reject: false }));
    return id;
  } finally {
    docker("rm", container);
  }
}

/**
 * A socket in front of the test's Docker. `intercept(request, body)` may return another body, or hold the request;
 * `rewrite` changes the text of replies. `cut()` makes it an engine that has died.
 */
export async function engineProxy(intercept = (_request, body) => body, rewrite = (reply) => reply) {
  const socketPath = env.DOCKER_HOST.slice("unix://".length);
  const open = new Set();
  const server = createServer(async (incoming, outgoing) => {
    const body = await intercept(incoming, await buffer(incoming));
    const headers = { "content-type": incoming.headers["content-type"] };
    request({ socketPath, method: incoming.method, path: incoming.url, headers }, async (reply) =>
      outgoing
        .writeHead(reply.statusCode, { "api-version": reply.headers["api-version"] })
        .end(rewrite(await text(reply))),
    ).end(body);
  });
  server.on("connection", (socket) => open.add(socket));
  server.on("upgrade", ({ url }, client) => {
    const engine = connect(socketPath);
    engine.write(`POST ${url} HTTP/1.1\r\nHost: engine\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n`);
    pipeline(client, engine, client, () => {});
  });
  const path = join(tempFolder(), "proxy.sock");
  await once(server.listen(path), "listening");
  const cut = () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
  onTestFinished(cut);
  return { env: { DOCKER_HOST: `unix://${path}` }, cut, restore: () => once(server.listen(path), "listening") };
}
