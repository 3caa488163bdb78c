import { randomInt, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaNode } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MiB } from "../../src/core/limits.ts";
import { removeTree, walkTree } from "../../src/core/tree.ts";
import { CONFINEMENT } from "../../src/isolation/driver.ts";
import { asOrdinaryUser, IMAGES, labelled, NEEDS, ORDINARY_USER, processesWith, pullSif } from "../support/engines.ts";
import { ROOT, readText, writeFiles } from "../support/files.ts";
import { requestFor, stepIn } from "../support/sandbox.ts";
import { describeWith } from "../support/tools.ts";

const USERS = process.getuid() === 0 ? ["root", "an ordinary user"] : ["an ordinary user"];

for (const driver of ["docker", "podman", "bubblewrap", "apptainer", "none"])
  for (const who of USERS)
    describeWith([NEEDS[driver], ORDINARY_USER], `${driver}, as ${who}`, () => contract(driver, who === "root"));

function contract(driver, asRoot) {
  const confined = driver !== "none";
  const isEngine = driver === "docker" || driver === "podman";
  const hasImages = isEngine || driver === "apptainer";
  const token = randomUUID();
  const owned = (path) => (asRoot ? { uid: 0, env: {} } : asOrdinaryUser(path));
  let folder = null;
  let user = null;
  let child = null;
  let proof = null;

  async function ask(message) {
    const [answer] = await Promise.all([child.getOneMessage(), child.sendMessage(message)]);
    expect(answer.threw).toBeUndefined();
    return answer;
  }
  async function run(script, options) {
    const step = stepIn(folder, script, options);
    const out = step.writable[0].source;
    writeFiles(out, options?.existing ?? {});
    owned(dirname(out));
    const result = await ask(step);
    return { ...result, code: result.problem?.code, log: readText(step.logFile), out };
  }
  function files(contents) {
    const made = writeFiles(fs.mkdtempSync(join(folder, "files-")), contents);
    owned(made);
    return made;
  }

  beforeAll(async () => {
    folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "benchlock-test-")));
    fs.mkdirSync(join(folder, "work"));
    user = owned(folder);
    if (driver === "apptainer") await pullSif(IMAGES.callers);
    const request = requestFor(driver, join(folder, "work"), { images: hasImages ? [IMAGES.callers] : [] });
    child = execaNode(
      join(ROOT, "test/support/sandbox-process.js"),
      [JSON.stringify({ installRoot: ROOT, token, request })],
      {
        ...user,
        nodeOptions: [],
        cwd: "/",
        env: { ...user.env, PLANTED_SECRET: "planted" },
      },
    );
    proof = await Promise.race([ask("proof"), child]);
  });
  afterAll(() => {
    child.kill();
    removeTree(folder);
  });

  test("records each control as enforced or absent, and each probe with what it saw", () => {
    expect(proof).toMatchObject({ driver, established: confined });
    expect(proof.probes).toHaveLength(17);
    expect(proof.probes.filter(({ result }) => result === "pass")).toHaveLength(confined ? 15 : 0);
    expect(proof.controls.non_root_controller).toBe(asRoot ? "absent" : "enforced");
    expect(proof.controls.seccomp).toBe(isEngine ? "enforced" : "absent");
    const absent = CONFINEMENT.filter((control) => proof.controls[control] !== "enforced");
    if (confined) expect(absent).toEqual(driver === "apptainer" ? ["tmpfs_limit"] : []);
    else expect(absent).toContain("confined_files");
    expect(JSON.stringify(proof)).not.toContain(folder);
  });

  test("gives a tool a fixed environment, a home, no input, its argv as it is, and real pipes", async () => {
    const stdoutFile = join(files({}), "stdout");
    const script = 'cat; touch ~/x "$TMPDIR/y"; id -un >/dev/null; echo "$1" >/dev/stdout; env >/dev/stderr';
    const { log, exitCode } = await run(["/bin/bash", "-ec", script, "bash", "$HOME; `x` *"], {
      env: { DECLARED: "a=b c" },
      stdoutFile,
    });
    expect(exitCode, log).toBe(0);
    expect(readText(stdoutFile)).toBe("$HOME; `x` *\n");
    const names = log.match(/^\w+(?==)/gm).filter((name) => !["PWD", "SHLVL", "_", "HOSTNAME"].includes(name));
    expect(names.sort()).toEqual(["DECLARED", "HOME", "LANG", "LC_ALL", "PATH", "TMPDIR", "TZ"]);
    expect(log).toContain("DECLARED=a=b c\n");
  });

  test("shows private inputs with awkward names, and leaves them as they were", async () => {
    const name = 'chr1:1-9,ro=x "é" $(y) `z`.bam';
    const inputs = files({ [name]: "reads ", "tool/bin/run": "#!/bin/sh\necho ran" });
    for (const path of [name, "tool/bin/run", "tool/bin"])
      fs.chmodSync(join(inputs, path), path === name ? 0o600 : 0o700);
    const states = () => [...walkTree(inputs)].map(({ stats }) => [stats.mode, stats.uid, stats.ctimeMs]);
    const before = states();
    const readOnly = [name, "tool"].map((path) => ({ source: join(inputs, path), target: `out/in/${path}` }));
    expect((await run("cat in/chr*; in/tool/bin/run", { readOnly })).log).toBe("reads ran\n");
    expect(states()).toEqual(before);
  });

  test(confined ? "keeps a hidden file unreadable under a mounted folder" : "hides nothing", async () => {
    const tool = files({ "data/truth.vcf": "TRUTH\n", "keys/key": "KEY\n", library: "library\n" });
    // One stream: an engine relays the two apart, so a line of one can land inside a line of the other.
    const { log } = await run(`exec 2>&1; cd ${tool}; cat library data/* keys/*; echo changed >library`, {
      readOnly: [{ source: tool, target: tool }],
      hidden: [join(tool, "data/truth.vcf"), join(tool, "keys")],
    });
    expect(log.match(/^(library|TRUTH|KEY)$/gm)).toEqual(confined ? ["library"] : ["library", "TRUTH", "KEY"]);
    expect(readText(tool, "library")).toBe(confined ? "library\n" : "changed\n");
  });

  test.each(["disk", "memory"])("hands back what a tool wrote on %s, as the user's own", async (backing) => {
    const script = "mkdir -p a/b; mv given a/b/moved; ln -s a/b/moved link; chmod 0 a/b";
    const { out, problem } = await run(script, { area: { backing }, existing: { given: "bytes" } });
    expect(problem).toBeUndefined();
    expect(readText(out, "link")).toBe("bytes");
    expect([...walkTree(out)].map(({ path, stats }) => [path, stats.uid])).toEqual(
      ["a", "a/b", "a/b/moved", "link"].map((path) => [path, user.uid ?? process.getuid()]),
    );
  });

  test.each([
    ["step_failed", "exit 3", {}],
    ["timeout", "sleep 600", { limits: { wall_seconds: 1 } }],
    ["cancelled", "sleep 600", { cancelOnOutput: true }],
    ["log_overflow", "while :; do echo last words; done", { limits: { log_bytes: 1100 } }],
    [
      "output_overflow",
      "head -c 2000 /dev/zero >a; head -c 2000 /dev/zero >b; sleep 600",
      { area: { maxBytes: 3000 } },
    ],
    ["output_overflow", "mkdir a; truncate -s 3001 a/sparse; chmod 0 a", { area: { maxBytes: 3000 } }],
    ["output_overflow", "yes >a; true", { area: { maxBytes: 3000, backing: "memory" } }],
    ["scratch_overflow", "head -c 3001 /dev/zero >~/a", { limits: { scratch_bytes: 3000 } }],
  ])("reports %s for `%s`, with a hint and the log's tail", async (code, script, options) => {
    const { problem, log } = await run(`echo last words; ${script}`, options);
    expect(problem).toMatchObject({ code, hint: expect.any(String), excerpt: expect.stringContaining("last words") });
    expect(log.length).toBeLessThanOrEqual(1100);
  });

  test("lets a step reach its bounds, and stops standard output one byte past its own", async () => {
    const stdoutFile = join(files({}), "stdout");
    const options = {
      stdoutFile,
      area: { maxBytes: 3000 },
      limits: { log_bytes: 3000, output_bytes: 3000, scratch_bytes: 3000 },
    };
    expect((await run("head -c 3000 /dev/zero | tee a ~/b /dev/stderr", options)).problem).toBeUndefined();
    expect((await run("head -c 3001 /dev/zero", options)).code).toBe("output_overflow");
    expect(fs.statSync(stdoutFile).size).toBe(3000);
  });

  test("says when the program is absent", async () => {
    expect((await run(["/usr/bin/no-such-caller"])).code).toBe("program_not_started");
  });

  test.each(["disk", "memory"])("never takes a broken sandbox for the tool's status, on %s", async (backing) => {
    const endOf = async (more) => (await run("exit 1", { area: { backing }, statusMatters: true, ...more })).code;
    const source = join(files({ input: "" }), "input");
    const mountAt = (target) => ({ readOnly: [{ source, target }] });
    const variable = (bytes) => ({ env: { LONG: "x".repeat(bytes) } });
    expect(await endOf({ ...variable(1000), ...mountAt("input") })).toBe("step_failed");
    // Linux starts no program with so long a variable, and no mount point can be made under a file.
    expect(await endOf(variable(200_000))).toBe("program_not_started");
    if (confined) expect([undefined, "step_failed"]).not.toContain(await endOf(mountAt("/usr/bin/env/input")));
  });

  test("enforces the memory and process limits exactly when it says so", async () => {
    const hungry = await run("dd if=/dev/zero of=/dev/null bs=96M count=1 iflag=fullblock", {
      limits: { memory_bytes: 48 * MiB },
    });
    expect(hungry.code).toBe(proof.controls.memory_limit === "enforced" ? "out_of_memory" : undefined);
    const forking = await run("for i in {1..40}; do sleep 600 & done", { limits: { processes: 20 } });
    expect(forking.code).toBe(proof.controls.process_limit === "enforced" ? "process_limit" : undefined);
  });

  test("ends a child that called setsid, even after success", async () => {
    const mark = `600.${randomInt(1e9)}`;
    const { exitCode } = await run(
      `setsid sh -c 'touch began; exec sleep ${mark}' & until [ -e began ]; do sleep 0.01; done`,
    );
    expect(exitCode).toBe(0);
    expect(processesWith(mark)).toEqual([]);
  });

  test("talks to a controller over a channel, after taking its two probes", async () => {
    const { reply, log } = await run('read line; echo "got $line"; echo aside >&2', {
      input: "this\n",
      controller: true,
    });
    expect([reply, log]).toEqual(["got this\n", "aside\n"]);
    expect((await ask("proof")).probes.filter(({ result }) => result === "pass")).toHaveLength(confined ? 17 : 0);
  });

  if (hasImages)
    test("runs an image as a named user, with its own environment and nothing of the host", async () => {
      const { log } = await run("id -un; echo $FROM_IMAGE $PLANTED_SECRET $LANG; ls /usr/bin/{bcftools,perl} 2>&-", {
        image: IMAGES.callers,
      });
      expect(log).toBe("benchlock\nyes\n/usr/bin/bcftools\n");
    });

  test("leaves nothing when it is closed", async () => {
    await child.sendMessage("close");
    await child;
    expect(fs.readdirSync(join(folder, "work"))).toEqual([]);
    if (isEngine) expect(labelled(driver, `benchlock.token=${token}`, user)).toEqual([]);
  });
}
