import { chmodSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { removeLeftovers } from "../../src/execution/leftovers.ts";
import { openSandbox } from "../../src/execution/sandbox.ts";
import { derivedImage, engineProxy, IMAGES, labelled, NEEDS } from "../support/engines.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom, problemsFrom, testHost } from "../support/host.ts";
import { requestFor, runIn, testSandbox } from "../support/sandbox.ts";
import { describeWith, which } from "../support/tools.ts";

const open = (isolation, request, host = testHost()) => openSandbox(host, requestFor(isolation, tempFolder(), request));

/** Each changes one thing in a request to create a container, which is then never started. */
const CHANGES = {
  network: ({ HostConfig }) => Object.assign(HostConfig, { NetworkMode: "default" }),
  namespaces: ({ HostConfig }) => Object.assign(HostConfig, { IpcMode: "none" }),
  "read-only root": ({ HostConfig }) => Object.assign(HostConfig, { ReadonlyRootfs: false }),
  capabilities: ({ HostConfig }) => Object.assign(HostConfig, { CapAdd: ["CHOWN"] }),
  "no-new-privileges": ({ HostConfig }) => Object.assign(HostConfig, { SecurityOpt: [] }),
  "seccomp and AppArmor": ({ HostConfig }) => HostConfig.SecurityOpt.push("seccomp=unconfined"),
  user: (body) => Object.assign(body, { User: "0:0" }),
  groups: ({ HostConfig }) => Object.assign(HostConfig, { GroupAdd: ["6"] }),
  devices: ({ HostConfig }) => Object.assign(HostConfig, { DeviceCgroupRules: ["c 1:3 r"] }),
  environment: ({ Env }) => Env.push("ADDED=1"),
  command: ({ Cmd }) => Cmd.push("more"),
  mounts: ({ HostConfig }) => Object.assign(HostConfig.Mounts[0], { ReadOnly: false }),
  "CPU limit": ({ HostConfig }) => Object.assign(HostConfig, { CpuQuota: 0 }),
  "swap limit": ({ HostConfig }) => Object.assign(HostConfig, { MemorySwap: -1 }),
  "memory limit": ({ HostConfig }) => Object.assign(HostConfig, { Memory: 2 ** 24 }),
  "process limit": ({ HostConfig }) => Object.assign(HostConfig, { PidsLimit: 0 }),
  ulimits: ({ HostConfig }) => HostConfig.Ulimits.pop(),
};

describeWith([NEEDS.docker], "containers", () => {
  test("are never started when the engine changed anything in them", async () => {
    const state = { change: undefined, starts: 0 };
    const proxy = await engineProxy(({ url }, body) => {
      if (url.endsWith("/start")) state.starts++;
      if (!state.change || !url.includes("/containers/create")) return body;
      const request = JSON.parse(body);
      state.change(request);
      return JSON.stringify(request);
    });
    const { run } = await testSandbox("docker", { host: testHost({ env: proxy.env }) });
    expect((await run("true")).problem).toBeUndefined();
    for (const [control, change] of Object.entries(CHANGES)) {
      state.change = change;
      expect((await run("true")).problem).toMatchObject({
        code: "container_mismatch",
        message: expect.stringContaining(`in: ${control}.`),
      });
    }
    expect(state.starts).toBe(2);
  });

  test("run no entrypoint, write to no declared volume, and carry labels on both", async () => {
    const image = derivedImage(['ENTRYPOINT ["/bin/false"]', "VOLUME /data", "USER root"], {
      "data/model": "weights\n",
    });
    const seen = [];
    const host = testHost({ toolOutput: () => seen.push(labelled("docker", `benchlock.token=${host.token}`)) });
    const { sandbox, run } = await testSandbox("docker", { host, images: [image] });
    const { log } = await run("touch /data/new 2>&- || cat /data/model", { image, relay: true });
    expect(log).toBe("weights\n");
    expect(seen[0]).toContainEqual(expect.stringMatching(/^benchlock-\w+-0$/));
    await sandbox.close();
    expect(labelled("docker", `benchlock.token=${host.token}`)).toEqual([]);
  });

  test("name the cause when an image keeps its program under /root", async () => {
    const files = { "root/bin/tool": "#!/bin/sh\necho called\n" };
    const path = "ENV PATH=/root/bin:/usr/bin:/bin";
    const shut = derivedImage([path], files, (folder) => chmodSync(join(folder, "root"), 0o700));
    const { run } = await testSandbox("docker");
    for (const argv of [["/root/bin/tool"], "tool"])
      expect((await run(argv, { image: shut })).code).toBe("program_under_root");
    const image = derivedImage([path], files);
    expect((await run("tool", { image })).log).toBe("called\n");
    expect((await run(["/root/bin/typo"], { image })).code).toBe("program_not_started");
  });

  test("never pass with their standard output cut short, however long the reader is held up", async () => {
    const folder = tempFolder();
    const state = { holdUp: false };
    // Blocks this thread until Docker has given up on the reader, or the tool is left waiting for it.
    const toolOutput = () => state.holdUp && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
    const { run } = await testSandbox("docker", { host: testHost({ toolOutput }) });
    const produce = async (bytes) => {
      const stdoutFile = join(folder, "stdout");
      const { code } = await run(`echo >&2; sleep 0.5; head -c ${bytes} /dev/zero`, { stdoutFile, relay: true });
      return code ?? statSync(stdoutFile).size;
    };
    expect(await produce(50_000_000)).toBe(50_000_000);
    state.holdUp = true;
    // What fits in Docker's buffer is never lost, so it is never doubted.
    expect(await produce(800_000)).toBe(800_000);
    expect(["output_cut", 1_350_000]).toContain(await produce(1_350_000));
  });

  test("report a lost engine, and are removed once it is back", async () => {
    const proxy = await engineProxy();
    const host = testHost({ env: { ...proxy.env, TMPDIR: tempFolder() }, toolOutput: () => proxy.cut() });
    const sandbox = await open("docker", {}, host);
    const { problem } = await runIn(sandbox, tempFolder(), "echo last words; sleep 600", { relay: true });
    expect(problem).toMatchObject({
      code: "engine_lost",
      excerpt: "last words",
      hint: expect.stringContaining("cleanup"),
    });
    expect(await codesFrom(sandbox.close)).toEqual(["engine_lost"]);
    await proxy.restore();
    expect(await removeLeftovers(host, { token: host.token })).toMatchObject({ problems: [] });
    expect(labelled("docker", `benchlock.token=${host.token}`)).toEqual([]);
  });
});

for (const engine of ["docker", "podman"])
  describeWith([NEEDS[engine]], `${engine}'s images`, () => {
    test("keep their own TERM and container, and have shared memory to write in", async () => {
      const image = derivedImage(["ENV TERM=vt100 container=oci"], {});
      if (engine === "podman") {
        onTestFinished(() => execa`podman rmi --force ${image}`);
        await execa`docker save ${image}`.pipe`podman load --quiet`;
      }
      const { run } = await testSandbox(engine, { images: [image] });
      const { problem, log } = await run("echo $TERM $container >/dev/shm/note && cat /dev/shm/note", { image });
      expect({ problem, log }).toEqual({ problem: undefined, log: "vt100 oci\n" });
    });

    test("are never pulled, and every absent or unpinned one is named at once", async () => {
      const images = [
        IMAGES.callers,
        `sha256:${"1".repeat(64)}`,
        `localhost/absent:1@sha256:${"2".repeat(64)}`,
        "benchlock-test/callers:latest",
      ];
      expect(await codesFrom(() => open(engine, { images }))).toEqual([
        "image_missing",
        "image_missing",
        "image_unpinned",
      ]);
    });
  });

describeWith(["bwrap"], "choosing a sandbox", () => {
  const bare = async (...programs) => {
    const PATH = tempFolder();
    for (const program of ["setpriv", ...programs]) await execa`ln -s /usr/bin/${program} ${PATH}`;
    return testHost({ env: { PATH, DOCKER_HOST: `unix://${PATH}/absent.sock` } });
  };

  test("never falls to none, and says what each driver lacks", async () => {
    const host = await bare();
    const problems = await problemsFrom(() => open("auto", {}, host));
    expect(problems.map(({ kind, message }) => [kind, message])).toEqual([
      ["machine", "No Docker engine answers."],
      ["machine", "Podman is not installed."],
      ["machine", "bubblewrap is not installed."],
      ["machine", "Apptainer is not installed."],
    ]);
  });

  test("names a bubblewrap that is too old", async () => {
    const host = await bare();
    writeFileSync(join(host.env.PATH, "bwrap"), "#!/bin/sh\necho bubblewrap 0.6.1\n", { mode: 0o755 });
    expect(await problemsFrom(() => open("bubblewrap", {}, host))).toMatchObject([
      { code: "sandbox_unavailable", hint: expect.stringContaining("0.7 or later") },
    ]);
  });

  test("falls to bubblewrap, but not for an image or the strict profile", async () => {
    const host = await bare("bwrap");
    expect((await testSandbox("auto", { host })).sandbox.driver).toBe("bubblewrap");
    const images = [`sha256:${"1".repeat(64)}`];
    expect(await codesFrom(() => open("auto", { images }, host))).toEqual([
      "sandbox_unavailable",
      "sandbox_unavailable",
      "sandbox_unavailable",
    ]);
    expect(await codesFrom(() => open("bubblewrap", { images }, host))).toEqual(["image_needs_engine"]);
    for (const isolation of ["bubblewrap", "none"])
      expect(await codesFrom(() => open(isolation, { profile: "strict" }, host))).toEqual(["profile_unmet"]);
  });
});

describeWith(["bwrap", { "root, to mount a small disk": process.getuid() === 0 }], "a disk that is nearly full", () => {
  test("stops a step that fills it, and refuses to begin another run", async () => {
    const disk = tempFolder();
    await execa`mount -t tmpfs -o size=160m tmpfs ${disk}`;
    try {
      const sandbox = await openSandbox(testHost(), requestFor("bubblewrap", disk));
      const { code } = await runIn(sandbox, disk, "head -c 120M /dev/zero > big; sleep 600", {
        area: { maxBytes: 2 ** 30 },
      }).finally(sandbox.close);
      expect(code).toBe("disk_full");
      expect(await codesFrom(() => openSandbox(testHost(), requestFor("bubblewrap", disk)))).toEqual(["disk_full"]);
    } finally {
      await execa`umount ${disk}`;
    }
  });
});

describeWith([NEEDS.podman], "a Podman that does not answer", () => {
  test.each([
    ["is slow", `sleep 600; exec ${which("podman")} "$@"`, "Podman is installed, but did not answer in time."],
    ["fails", "exit 125", "Podman does not start."],
    ["is absent", "exit 127", "Podman is not installed."],
  ])("because it %s is reported as that", async (_, script, message) => {
    const folder = tempFolder({ podman: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, "podman"), 0o755);
    const now = performance.now.bind(performance);
    const hurried = vi.spyOn(performance, "now").mockImplementation(() => 10 * now());
    onTestFinished(() => hurried.mockRestore());
    const host = testHost({ env: { PATH: `${folder}:${process.env.PATH}` } });
    expect(await problemsFrom(() => open("podman", {}, host))).toMatchObject([
      { code: "sandbox_unavailable", message },
    ]);
  });
});
