import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CleanupRecord } from "../../src/execution/cleanup-record.ts";
import { sandboxOn } from "../../src/execution/local.ts";
import { openSandbox } from "../../src/execution/sandbox.ts";
import { bubblewrapArgv, openBubblewrap } from "../../src/isolation/drivers/bubblewrap.ts";
import { startChild } from "../../src/isolation/drivers/child.ts";
import { engineProxy, NEEDS } from "../support/engines.ts";
import { tempFolder } from "../support/files.ts";
import { problemsFrom, testHost } from "../support/host.ts";
import { requestFor, runIn, stepIn, testSandbox } from "../support/sandbox.ts";
import { describeWith } from "../support/tools.ts";

const failedProbes = (problems) => problems.map(({ message }) => /^The probe (\w+)/.exec(message)?.[1] ?? message);

/** A real bubblewrap sandbox with a fault: `job` changes what it is asked for, and `argv` how it is started. */
async function faulty({ job = (it) => it, argv = (it) => it }) {
  const [host, folder] = [testHost({ env: { PATH: process.env.PATH, HOME: "/home/tester" } }), tempFolder()];
  const sound = await openBubblewrap(host);
  const start = async (asked) => {
    const command = {
      argv: argv(bubblewrapArgv(job(asked))),
      env: { PATH: `${process.env.PATH}:/usr/sbin` },
      cwd: "/",
      report: true,
    };
    const child = await startChild(command, asked);
    const report = text(child.report);
    return { ...child, pid: async () => JSON.parse(await report)["child-pid"] };
  };
  const record = CleanupRecord.begin(host);
  const sandbox = sandboxOn({ ...sound, start }, host, requestFor("bubblewrap", folder), record);
  onTestFinished(() => sandbox.close().finally(() => record.remove()));
  return { sandbox, folder };
}

const without = (word) => (argv) => argv.filter((it) => it !== word);
const planted = (target) => (job) => ({
  ...job,
  mounts: [...job.mounts, { kind: "read_only", source: join(tempFolder({ file: "made up" }), "file"), target }],
});
const remounted = (target, change) => (job) => ({
  ...job,
  mounts: job.mounts.map((mount) => (mount.target === target ? { ...mount, ...change() } : mount)),
});

/** In a network namespace of the test's own, whose only link leads to its own other end. */
const inNetwork = (setUp) => (argv) => [
  ...["unshare", "--net", "sh", "-ec", `${setUp}; exec "$@"`, "sh"],
  ...without("--unshare-net")(argv),
];
const LINKED = "ip link set lo up; ip link add near type veth peer name far";
const ROUTED = `${LINKED}; ip link set near up; ip address add 192.0.2.2/24 dev near`;

describeWith(["bwrap", "ip", { "root, to make network namespaces": process.getuid() === 0 }], "the probes", () => {
  test.each([
    ["nothing", {}, []],
    ["loopback down", { argv: inNetwork("true") }, ["loopback_works", "host_listener_unreachable"]],
    ["another interface", { argv: inNetwork(LINKED) }, ["loopback_only_interface"]],
    ["a route", { argv: inNetwork(ROUTED) }, ["loopback_only_interface", "no_outside_route"]],
    [
      "a gateway",
      { argv: inNetwork(`${ROUTED}; ip route add default via 192.0.2.1`) },
      ["loopback_only_interface", "no_outside_route", "no_gateway_route"],
    ],
    ["a writable root", { argv: (argv) => argv.toSpliced(argv.lastIndexOf("--remount-ro"), 2) }, ["root_read_only"]],
    ["no temporary folder", { job: remounted("/tmp", () => ({ kind: "read_only" })) }, ["temporary_folder_writable"]],
    ["another file", { job: planted("/benchlock/canary") }, ["canary_digest", "canary_read_only"]],
    ["a writable input", { job: remounted("/benchlock/canary", () => ({ kind: "writable" })) }, ["canary_read_only"]],
    ["a capability", { argv: without("--bounding-set=-all") }, ["no_capabilities"]],
    ["a file at an engine's socket", { job: planted("/run/docker.sock") }, ["no_engine_socket"]],
    ["a file of credentials", { job: planted("/home/tester/.netrc") }, ["no_credential_paths"]],
    ["a variable", { job: (job) => ({ ...job, env: { ...job.env, TOKEN: "made up" } }) }, ["no_ambient_credentials"]],
  ])("with the fault `%s`, fail exactly where they should", async (_, fault, failed) => {
    const { sandbox } = await faulty(fault);
    expect(failedProbes(await problemsFrom(sandbox.proof))).toEqual(failed);
  });

  test("notice the host's loopback from both sides, and then no step starts", async () => {
    const { sandbox, folder } = await faulty({ argv: without("--unshare-net") });
    const step = stepIn(folder, "touch ran");
    expect(failedProbes(await problemsFrom(() => sandbox.run(step)))).toEqual(
      expect.arrayContaining(["host_listener_unreachable", "host_listener_untouched"]),
    );
    expect(existsSync(join(step.writable[0].source, "ran"))).toBe(false);
  });

  test("stop a controller that has a resolver, and withdraw the claim", async () => {
    const [host, folder] = [testHost(), tempFolder({ resolver: "nameserver 127.0.0.1\n" })];
    const sandbox = await openSandbox(host, requestFor("bubblewrap", folder));
    onTestFinished(() => sandbox.close());
    expect((await sandbox.proof()).established).toBe(true);
    const readOnly = [{ source: join(folder, "resolver"), target: "/etc/resolv.conf" }];
    const { problem, out } = await runIn(sandbox, folder, "touch ran", { controller: true, readOnly });
    expect(failedProbes([problem])).toEqual(["controller_no_resolver"]);
    expect(existsSync(join(out, "ran"))).toBe(false);
    expect((await sandbox.proof()).established).toBe(false);
  });

  test("stop a controller that has an interface", async () => {
    let jobs = 0;
    const { sandbox, folder } = await faulty({ argv: (argv) => (jobs++ === 0 ? argv : inNetwork(LINKED)(argv)) });
    await sandbox.proof();
    const { problem } = await runIn(sandbox, folder, "true", { controller: true });
    expect(failedProbes([problem])).toEqual(["controller_no_network"]);
  });
});

describeWith([NEEDS.docker], "an engine that hides a change from inspection", () => {
  test("is caught by the probe for new privileges", async () => {
    const option = '"SecurityOpt":["no-new-privileges"]';
    const proxy = await engineProxy(
      (_, body) => (String(body).includes(option) ? String(body).replace(option, '"SecurityOpt":[]') : body),
      (reply) => reply.replace('"SecurityOpt":[]', option).replace('"SecurityOpt":null', option),
    );
    const sandbox = await openSandbox(testHost({ env: proxy.env }), requestFor("docker", tempFolder()));
    const problems = await problemsFrom(sandbox.proof).finally(sandbox.close);
    expect(failedProbes(problems)).toEqual(["no_new_privileges"]);
  });

  test("is not believed about limits that the kernel does not show", async () => {
    const NONE = { CpuQuota: 0, Memory: 0, MemorySwap: 0, PidsLimit: 0 };
    const state = { asked: undefined };
    const dropped = ({ url }, body) => {
      if (!url.includes("/containers/create")) return body;
      const request = JSON.parse(body);
      state.asked = request.HostConfig;
      return JSON.stringify({ ...request, HostConfig: { ...state.asked, ...NONE } });
    };
    const claimed = (reply) =>
      reply.replace(
        /"(CpuQuota|Memory|MemorySwap|PidsLimit)":(-?\d+|null)/g,
        (_, name) => `"${name}":${state.asked[name]}`,
      );
    const limitsUnder = async (host) => {
      const { controls } = await (await testSandbox("docker", { host })).sandbox.proof();
      return ["cpu", "memory", "swap", "process"].map((name) => controls[`${name}_limit`]);
    };
    expect(await limitsUnder(testHost())).toEqual(Array(4).fill("enforced"));
    const { env } = await engineProxy(dropped, claimed);
    expect(await limitsUnder(testHost({ env }))).toEqual(Array(4).fill("absent"));
  });
});
