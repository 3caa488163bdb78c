import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { benchlock, start } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { example, shell } from "../support/docs.ts";
import { IMAGES, NEEDS } from "../support/engines.ts";
import { readJson, readText, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { caller, project, script, tool, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

/** Its callset is new each time that it runs. */
const STAMPING = 'sed "s/=caller/=$(cat /proc/sys/kernel/random/uuid)/" "$1" > "$2"; echo called';
const MANIFEST = "external-validation.manifest.json";

/** A plan with the callers `a` and `b`, which differ in their tools. */
function twoCallers(edit = () => {}, files = {}) {
  const { cwd, plan } = project(
    (it, folder) => {
      it.comparators = [caller("a", { tool: tool("tools/a") }), caller("b", { tool: tool("tools/b") })];
      edit(it, folder);
    },
    { "tools/a": script(STAMPING), "tools/b": script(`${STAMPING} b`), ...files },
  );
  async function run(out, reuse = [], input = {}, host = undefined) {
    const given = { plan, out: join(cwd, out), reuse: reuse.map((it) => join(cwd, it)), isolation: "none", ...input };
    const result = await call("execute", given, host);
    const reusedIn = (records = []) => records.filter(({ steps }) => steps[0]?.reused).map(({ id }) => id);
    return { ...result, reused: reusedIn(result.json.callsets), evaluated: reusedIn(result.json.evaluations) };
  }
  async function change(changed, editPlan = () => {}) {
    const value = readJson(plan);
    editPlan(value);
    writeFiles(cwd, { ...changed, "plan.json": value });
    expect((await call("pin", { file: plan, update: true })).codes).toEqual([]);
  }
  return { cwd, plan, run, change, calls: (out, id) => readText(cwd, out, `calls/${id}.vcf`) };
}

describe("execute --reuse", () => {
  test("runs no caller or evaluator again, and leaves evidence that stands by itself", async () => {
    const { cwd, run, calls } = twoCallers();
    const first = await run("first");
    expect(first).toMatchObject({ codes: [], reused: [] });
    expect(await run("second", ["first"])).toMatchObject({ warnings: [], reused: ["a", "b"], evaluated: ["a", "b"] });
    expect(calls("second", "a")).toBe(calls("first", "a"));
    expect(readText(cwd, "second/logs/callers/b.1.log")).toBe("called b\n");
    expect(readJson(cwd, "second", MANIFEST).reuse_sources).toEqual([first.json.manifest_digest]);
    rmSync(join(cwd, "first"), { recursive: true });
    expect((await call("verify", { dir: join(cwd, "second"), whole: true })).ok).toBe(true);
    expect((await run("third", ["second"])).reused).toEqual(["a", "b"]);
    await run("afresh");
    expect(calls("afresh", "a")).not.toBe(calls("second", "a"));
  });

  test.each([
    ["an input", [], { "data/reads.txt": vcf([60], "caller") }],
    ["a tool", ["b"], { "tools/a": script(`${STAMPING} anew`) }],
    ["a command", ["b"], {}, (plan) => plan.comparators[0].argv.push("--more")],
    ["an environment", ["b"], {}, (plan) => Object.assign(plan.comparators[0], { env: { DEPTH: "2" } })],
    ["a limit", ["a", "b"], {}, (plan) => Object.assign(plan.comparators[0], { limits: { wall_seconds: 99 } })],
    ["the truth", ["a", "b"], { "data/truth.vcf": vcf([60, 120], "truth") }],
  ])("after a change of %s reuses %j", async (_, reused, files, editPlan) => {
    const { run, change } = twoCallers();
    await run("first");
    await change(files, editPlan);
    const evaluated = "data/truth.vcf" in files ? [] : reused;
    expect(await run("second", ["first"])).toMatchObject({ codes: [], reused, evaluated });
  });

  test("does not reuse a tool whose runtime folder changed", async () => {
    const withLibrary = (plan) => Object.assign(plan.comparators[0].tool, { runtime_dirs: ["library"] });
    const { cwd, run } = twoCallers(withLibrary, { "library/code.py": "1" });
    await run("first");
    expect((await run("same", ["first"])).reused).toEqual(["a", "b"]);
    writeFiles(cwd, { "library/code.py": "2" });
    expect((await run("changed", ["first"])).reused).toEqual(["b"]);
  });

  test("does not reuse a tool without an image that ran before the host's software last changed", async () => {
    const { cwd, run } = twoCallers();
    await run("first");
    for (const name of [MANIFEST, "SHA256SUMS"]) rmSync(join(cwd, "first", name));
    const journal = readText(cwd, "first/finished-steps.jsonl");
    writeFiles(cwd, { "first/finished-steps.jsonl": journal.replace(/"on_host_since":\d+/, '"on_host_since":1') });
    expect((await run("second", ["first"])).reused).toEqual(["b"]);
  });

  test.each([
    ["an output was changed", (cwd) => writeFiles(cwd, { "first/calls/a.vcf": vcf([60, 80, 120]) })],
    ["a file was added", (cwd) => writeFiles(cwd, { "first/extra": "" })],
    ["the manifest was removed", (cwd) => rmSync(join(cwd, "first", MANIFEST))],
  ])("takes nothing from evidence in which %s", async (_, damage) => {
    const { cwd, run } = twoCallers();
    await run("first");
    damage(cwd);
    expect(await run("second", ["first"])).toMatchObject({
      ok: true,
      reused: [],
      warnings: [{ code: "reuse_refused" }],
    });
  });

  test("takes nothing from a pull request's run", async () => {
    const { run } = twoCallers();
    await run("proposed", [], {}, testHost({ pullRequest: true }));
    expect(await run("second", ["proposed"])).toMatchObject({ reused: [], warnings: [{ code: "reuse_refused" }] });
  });

  test("refuses a folder that does not exist, and leaves nothing", async () => {
    const { cwd, run } = twoCallers();
    expect(await run("out", ["typo"])).toMatchObject({ exitCode: 2, codes: ["reuse_missing"] });
    expect(existsSync(join(cwd, "out"))).toBe(false);
  });

  test("goes on from a run that failed, as docs/reuse.md shows", async () => {
    const { cwd, change } = twoCallers(undefined, { "tools/b": script("exit 3") });
    const [failing, , again] = example("docs/reuse.md", "sh", "--reuse run1").trim().split("\n");
    await expect(shell(failing, cwd)).rejects.toMatchObject({ exitCode: 1 });
    await change({ "tools/b": script(STAMPING) });
    await shell(again, cwd);
    expect(readJson(cwd, "run2", MANIFEST).callsets.map(({ steps }) => steps[0].reused)).toEqual([true, undefined]);
  });

  test("goes on from a run that was killed, and holds each of its files to its hash", async () => {
    const waiting = script(`[ -e "$RELEASED" ] || { touch "$RELEASED"; sleep 100; }; ${STAMPING}`);
    const { cwd, run } = twoCallers(
      (plan, folder) => Object.assign(plan.comparators[1], { env: { RELEASED: join(folder, "released") } }),
      { "tools/b": waiting },
    );
    const env = { TMPDIR: mkdtempSync(join(cwd, "tmp-")) };
    const child = start(["execute", "plan.json", "--out", "killed", "--isolation", "none"], { cwd, env });
    onTestFinished(() => benchlock(["cleanup"], { env }));
    const midway = () => ["released", "killed/finished-steps.jsonl"].every((it) => existsSync(join(cwd, it)));
    await vi.waitUntil(midway, { timeout: 30_000 });
    child.kill("SIGKILL");
    await child;
    writeFileSync(join(cwd, "killed/finished-steps.jsonl"), '{"schema":"benchlock.fini', { flag: "a" });
    expect(await run("second", ["killed"])).toMatchObject({ codes: [], reused: ["a"] });
    expect(readJson(cwd, "second", MANIFEST).reuse_sources).toEqual([null]);
    writeFiles(cwd, { "killed/calls/a.vcf": vcf([60, 80, 120]) });
    expect(await run("third", ["killed"])).toMatchObject({ codes: [], reused: [] });
  });
});

describeWith(["bwrap"], "a step's isolation", () => {
  test("is never weaker than that of the run which reuses it", async () => {
    const { run } = twoCallers();
    await run("open");
    expect(await run("confined", ["open"], { isolation: "bubblewrap" })).toMatchObject({ codes: [], reused: [] });
    expect(await run("again", ["confined"], { isolation: "bubblewrap" })).toMatchObject({
      reused: ["a", "b"],
      json: { os_sandbox_established: true },
    });
    expect((await run("open-again", ["confined"])).reused).toEqual(["a", "b"]);
  });
});

describeWith([NEEDS.docker], "a caller in an image", () => {
  test("is reused only with that image", async () => {
    const { run } = twoCallers((plan) => {
      const inImage = { image: { slot: "image" }, executable: { path: "/bin/cp" }, version_argv: ["--version"] };
      plan.comparators = [caller("a", { tool: inImage })];
      plan.evaluation = { builtin: "allele-match" };
    });
    const using = (image) => ({ isolation: "docker", slot: { image } });
    await run("first", [], using(IMAGES.callers));
    expect(await run("same", ["first"], using(IMAGES.callers))).toMatchObject({ codes: [], reused: ["a"] });
    expect(await run("other", ["first"], using(IMAGES.samtools))).toMatchObject({ codes: [], reused: [] });
  });
});

describe("comparators", () => {
  /** Each caller says that it has begun, and then does as its name's script says. */
  function meeting(scripts, limits) {
    const body = (id) => script(`touch "$HERE/${id}"; ${scripts[id]}; ${STAMPING}`);
    return twoCallers(
      (plan, HERE) => {
        for (const it of plan.comparators) Object.assign(it, { env: { HERE }, limits });
      },
      { "tools/a": body("a"), "tools/b": body("b") },
    );
  }
  const HALF = { cpus: 0.5, wall_seconds: 20 };
  const waitFor = (id) => `until [ -e "$HERE/${id}" ]; do sleep 0.05; done`;

  test("that leave room run side by side, and are listed in the plan's order", async () => {
    const { run } = meeting({ a: `${waitFor("b")}; sleep 0.5`, b: waitFor("a") }, HALF);
    const statuses = [];
    const progress = (label, _, status) => ({ advance() {}, done: () => status && statuses.push([label, status()]) });
    const { codes, json } = await run("out", [], {}, testHost({ progress }));
    expect([codes, json.callsets.map(({ id }) => id)]).toEqual([[], ["a", "b"]]);
    expect(statuses[0]).toEqual(["Comparators", "0 queued, 0 running, 2 done"]);
  });

  test("that set no `cpus` have the machine to themselves", async () => {
    const { run } = meeting({ a: 'sleep 0.5; [ ! -e "$HERE/b" ] || exit 3', b: "true" });
    expect((await run("out")).codes).toEqual([]);
  });

  test("are counted in the CLI's progress", async () => {
    const { cwd } = meeting({ a: "sleep 12", b: "true" });
    const { stderr } = await start(["execute", "plan.json", "--out", "out", "--isolation", "none"], { cwd });
    expect(stderr).toContain("Comparators: 1 queued, 1 running, 0 done");
  });

  test("stop when one fails, and only that one is blamed", async () => {
    const { run } = meeting({ a: "sleep 100", b: `${waitFor("a")}; exit 3` }, HALF);
    const { codes, json } = await run("out");
    expect([codes, json.callsets.map(({ steps }) => steps[0].exit_code)]).toEqual([["step_failed"], [null, 3]]);
  });

  test("fail when one changes what another has written", async () => {
    const tamper =
      'until [ -e "$HERE/out/finished-steps.jsonl" ]; do sleep 0.05; done; echo >> "$HERE/out/calls/b.vcf"';
    expect((await meeting({ a: tamper, b: "true" }, HALF).run("out")).codes).toEqual(["protected_file_changed"]);
  });
});
