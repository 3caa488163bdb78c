import { randomInt } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { walkTree } from "../../src/core/tree.ts";
import { startAction } from "../support/actions.ts";
import { CLI, start, succeed } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import {
  asOrdinaryUser,
  engineProxy,
  IMAGES,
  labelled,
  NEEDS,
  ORDINARY_USER,
  processesWith,
} from "../support/engines.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { BY_BCFTOOLS, NA12878, na12878 } from "../support/na12878.ts";
import { project, script } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const DRIVERS = ["docker", "podman", "bubblewrap", "apptainer", "none"];
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** A caller that says which of four things, all put there by the test, it can reach. */
const LOOKING = script(`
grep -qs source=truth "$TRUTH" && echo found truth
[ -n "$PLANTED_SECRET" ] || grep -qsa PLANTED_SECRET= /proc/$PPID/environ && echo found secret
bash -c ": </dev/tcp/127.0.0.1/$PORT" 2>/dev/null && echo found listener
[ -S "$SOCKET" ] && echo found socket
cat "$1" > "$2"`);

for (const isolation of DRIVERS)
  describeWith(
    [NEEDS[isolation], NEEDS.docker, ORDINARY_USER],
    `an ordinary user's comparison under ${isolation}`,
    () => {
      test(`lets a caller find ${isolation === "none" ? "everything" : "nothing"} that is not its own`, async () => {
        const listener = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
        await once(listener, "listening");
        onTestFinished(() => listener.close());
        const { cwd, out, manifest } = project(
          ({ comparators: [caller] }, folder) => {
            caller.tool.runtime_dirs = ["data"];
            const SOCKET = process.env.DOCKER_HOST.slice("unix://".length);
            caller.env = { TRUTH: join(folder, "data/truth.vcf"), PORT: String(listener.address().port), SOCKET };
          },
          { "tools/caller": LOOKING },
        );
        const user = asOrdinaryUser(cwd);
        await succeed(["execute", "plan.json", "--out", "out", "--isolation", isolation], {
          ...user,
          cwd,
          env: { ...user.env, PLANTED_SECRET: "made up" },
        });
        const files = [...walkTree(out)];
        const logs = files.filter(({ path }) => path.endsWith(".log")).map(({ path }) => readText(out, path));
        expect(logs.join("").match(/(?<=found )\w+/g)).toEqual(
          isolation === "none" ? ["truth", "secret", "listener", "socket"] : null,
        );
        expect(manifest().os_sandbox_established).toBe(isolation !== "none");
        expect(new Set(files.map(({ stats }) => stats.uid))).toEqual(new Set([user.uid ?? process.getuid()]));
      });
    },
  );

describeWith(
  [NEEDS.docker, ORDINARY_USER, { "root, to give a user a group": process.getuid() === 0 }],
  "a lab's shared data",
  () => {
    test("reaches a container although only a supplementary group may read it", async () => {
      const { cwd } = project();
      const { uid, gid, env } = asOrdinaryUser(cwd);
      chownSync(join(cwd, "data/reads.txt"), 0, 4242);
      chmodSync(join(cwd, "data/reads.txt"), 0o640);
      const command = [process.execPath, CLI, "execute", "plan.json", "--out", "out", "--isolation", "docker"];
      await execa("setpriv", [`--reuid=${uid}`, `--regid=${gid}`, "--groups=4242", ...command], { cwd, env });
      expect(readText(cwd, "out/calls/copy.vcf")).toBe(readText(cwd, "data/reads.txt"));
    });
  },
);

describeWith([...NA12878, NEEDS.docker], "NA12878 in a pinned image", () => {
  test("gives each caller's 14 true variants", async () => {
    const cwd = na12878(BY_BCFTOOLS);
    const plan = readJson(cwd, "plan.json");
    for (const { tool } of [...plan.comparators, plan.evaluation]) if (tool) tool.image = "benchlock-test/callers";
    writeFiles(cwd, { "plan.json": plan });
    await succeed(["images", "lock", "plan.json", "--local"], { cwd });
    await succeed(["pin", "plan.json"], { cwd });
    expect(await succeed(["execute", "plan.json", "--out", "out"], { cwd })).toMatchObject({
      os_sandbox_established: true,
    });
    for (const id of ["freebayes", "bcftools"])
      expect(readText(cwd, `out/evaluation/${id}.shared.txt`).trim().split("\n")).toHaveLength(14);
    expect(readText(cwd, "out/external-validation.manifest.json")).toContain(IMAGES.callers);
    expect((await call("verify", { dir: join(cwd, "out") })).json.status).toBe("VERIFIED");
  });
});

/** The execute action on a plan whose tool never ends at one stage, and has a child in a session of its own. */
function stuckRun(isolation, stage, env) {
  const mark = `600.${randomInt(1e9)}`;
  const stick = 'setsid sleep "$MARK" & sleep "$MARK"';
  const files = {
    version: { "tools/caller": `#!/bin/sh\n${stick}\n` },
    caller: { "tools/caller": script(stick) },
    evaluator: { "tools/evaluator": script(stick) },
  };
  const { cwd, out } = project((plan) => {
    for (const job of [plan.comparators[0], plan.evaluation]) job.env = { MARK: mark };
  }, files[stage]);
  const owner = `tests/${mark.slice(4)}`;
  const action = startAction(
    "execute",
    { plan: "plan.json", out: "out", isolation, upload: false },
    { cwd, env: { ...env, GITHUB_REPOSITORY: owner } },
  );
  onTestFinished(async () => {
    action.child.kill("SIGINT");
    await action.finished;
  });
  const processes = () => processesWith(`^sleep ${mark}`);
  const containers = () =>
    ["docker", "podman"].includes(isolation) ? labelled(isolation, `benchlock.owner=${owner}`) : [];
  const hasWork = () => existsSync(out) && readdirSync(out).some((name) => name.startsWith("."));
  return {
    ...action,
    stuck: () => eventually(() => expect(processes()).toHaveLength(2)),
    left: () => [...processes(), ...containers(), ...(hasWork() ? ["the work folder"] : [])],
    async kill(signal) {
      action.child.kill(signal);
      await once(action.child, "exit");
    },
  };
}

const records = (folder) => readdirSync(folder).filter((name) => name.startsWith("benchlock-run-"));

for (const isolation of DRIVERS)
  describeWith([NEEDS[isolation]], `an interrupted run under ${isolation}`, () => {
    test("leaves nothing after SIGINT", async () => {
      const TMPDIR = tempFolder();
      const run = stuckRun(isolation, "caller", { TMPDIR });
      await run.stuck();
      await run.kill("SIGINT");
      expect((await run.finished).codes).toEqual(["cancelled"]);
      expect([...run.left(), ...records(TMPDIR)]).toEqual([]);
    });

    test("is removed after SIGKILL, by its own post step or by cleanup, while a living run goes on", async () => {
      const TMPDIR = tempFolder();
      const [first, second, living] = ["version", "evaluator", "caller"].map((stage) =>
        stuckRun(isolation, stage, { TMPDIR }),
      );
      await Promise.all([first, second, living].map((run) => run.stuck()));
      await Promise.all([first, second].map((run) => run.kill("SIGKILL")));
      expect(first.left()).not.toEqual([]);

      expect((await first.post()).exitCode).toBe(0);
      expect(first.left()).toEqual([]);
      expect(second.left()).not.toEqual([]);

      expect((await call("cleanup", {}, testHost({ env: { ...process.env, TMPDIR } }))).json).toMatchObject({
        ok: true,
        folders: 1,
      });
      expect(second.left()).toEqual([]);
      await living.stuck();

      await living.kill("SIGKILL");
      await living.post();
      expect([...living.left(), ...records(TMPDIR)]).toEqual([]);
    });
  });

describeWith([NEEDS.docker], "a run killed between two calls to the engine", () => {
  test.each(["POST /containers/create", "GET /containers/[^/]+/json", "POST .*/start", "POST .*/wait", "DELETE "])(
    "leaves nothing after its post step, when the next was %s",
    async (next) => {
      const TMPDIR = tempFolder();
      let killed = null;
      const proxy = await engineProxy(async ({ method, url }, body) => {
        if (!killed && new RegExp(`^${next}`).test(`${method} ${url.replace(/^\/v[\d.]+/, "")}`)) {
          killed = run.kill("SIGKILL");
          await new Promise(() => {});
        }
        return body;
      });
      const run = stuckRun("docker", "caller", { ...proxy.env, TMPDIR });
      await run.finished;
      expect(run.left()).not.toEqual([]);
      expect((await run.post()).exitCode).toBe(0);
      expect([...run.left(), ...records(TMPDIR)]).toEqual([]);
    },
  );
});

describeWith([NEEDS.docker, NEEDS.podman, "bwrap", NEEDS.apptainer], "doctor", () => {
  test("runs each driver's probes, and says how to get what is absent", async () => {
    const { json } = await call("doctor", { isolation: "auto" });
    expect(json).toMatchObject({
      ok: true,
      chosen: "docker",
      drivers: Array(4).fill({ usable: true }),
    });
    expect((await call("doctor", { isolation: "bubblewrap" })).json.remedies).toContainEqual(
      expect.stringMatching(/^memory_limit: /),
    );
  });

  test("exits with 4, and a fix for each driver, where none works", async () => {
    const PATH = tempFolder();
    const { exitCode, stdout } = await start(["doctor", "--json"], {
      env: { PATH, DOCKER_HOST: `unix://${PATH}/absent.sock` },
    });
    expect(exitCode).toBe(4);
    expect(JSON.parse(stdout).problems).toEqual(
      Array(4).fill(expect.objectContaining({ code: "sandbox_unavailable", hint: expect.any(String) })),
    );
  });
});

test.each([
  ["scratch_overflow", "big"],
  ["output_overflow", '"$2"'],
])("a comparator whose two limits are equal gets %s for filling %s", async (code, place) => {
  const { plan, out } = project(
    ({ comparators: [caller] }) => Object.assign(caller, { limits: { output_bytes: 3000, scratch_bytes: 3000 } }),
    { "tools/caller": script(`head -c 3001 /dev/zero >${place}`) },
  );
  expect((await call("execute", { plan, out, isolation: "none" })).codes).toEqual([code]);
});
