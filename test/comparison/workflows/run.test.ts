import { existsSync, linkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { writeBundle } from "../../../src/wdl/bundles/folder.ts";
import { call } from "../../support/commands.ts";
import { example } from "../../support/docs.ts";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { filesHolding, lockbox, mustCall } from "../../support/lockbox.ts";
import { callingWdl, pipelineProject, scorePipeline } from "../../support/pipeline.ts";
import { draftPlan, FILES, script, vcf } from "../../support/plans.ts";
import { describeWith } from "../../support/tools.ts";

const NEEDS = ["miniwdl", "bwrap"];
const SLOW = { timeout: 120_000 };
const snvs = (rows, sample = undefined) =>
  rows.find((row) => row.type === "snv" && row.stratum === "all" && row.sample === sample);
const IMPORTING = {
  "main.wdl": callingWdl({ head: 'import "lib/more.wdl"' }),
  "lib/more.wdl": "version 1.1\r\nstruct Unused { Int n }\r\n",
};

describeWith(NEEDS, "a workflow as a comparator", () => {
  test("is scored, and the manifest links the scores to its sources and tasks", SLOW, async () => {
    const { input, out, manifest } = pipelineProject({ files: IMPORTING });
    expect(snvs((await mustCall("execute", input)).rows)).toMatchObject({ tp: 2, fn: 1, fp: 0 });
    const { workflows, callsets, os_sandbox_established } = manifest();
    expect(os_sandbox_established).toBe(true);
    expect(workflows).toMatchObject([{ id: "wf", name: "w", slot: "wdl" }]);
    expect(workflows[0].sources.map((it) => [it.name, it.sha256])).toEqual(
      Object.entries(IMPORTING).map(([name, text]) => [name, sha256(text)]),
    );
    expect(readText(out, workflows[0].sources[0].copy)).toBe(IMPORTING["main.wdl"]);
    expect(callsets).toMatchObject([
      { mode: "workflow", files: ["workflows/wf/outputs/vcf/calls.vcf"], tasks: [{ call: "find", exit_code: 0 }] },
    ]);
    expect((await mustCall("gate", { dir: out })).verdict).toBe("PASS");
  });

  test("is checked by dry-run, which starts no task", SLOW, async () => {
    const { input, out, manifest } = pipelineProject();
    await mustCall("dry-run", input);
    expect(manifest()).toMatchObject({ workflows: [{ name: "w" }], callsets: [] });
    expect(existsSync(join(out, "workflows/wf/tasks"))).toBe(false);
  });

  test("leaves a failed task's record and logs, and no scores", SLOW, async () => {
    const { input, out, manifest } = pipelineProject({
      files: { "main.wdl": callingWdl({ command: "echo no luck >&2; exit 7" }) },
    });
    expect(await call("execute", input)).toMatchObject({ exitCode: 1, codes: ["step_failed"] });
    const [task] = manifest().callsets[0].tasks;
    expect([task.exit_code, readText(out, task.logs, "stderr.txt")]).toEqual([7, "no luck\n"]);
    expect(existsSync(join(out, "scores.json"))).toBe(false);
  });

  test("takes a callset of several files, and fails when an output holds none", SLOW, async () => {
    const run = (command) => {
      const wdl = callingWdl({
        command: `cp "$reads" calls.vcf\n${command}`,
        outputs: "Array[File] more = find.others",
      });
      return call(
        "execute",
        pipelineProject({ fields: { callset: ["w.vcf", "more"] }, files: { "main.wdl": wdl } }).input,
      );
    };
    expect(snvs((await run(`printf '${vcf([120]).replaceAll("\n", "\\n")}' > a.other`)).json.rows).tp).toBe(3);
    expect((await run("true")).codes).toEqual(["callset_absent"]);
  });

  test(
    "finds sidecars beside their input or by their ending, and hands the evaluator the callset's index",
    SLOW,
    async () => {
      const command = `cp "$reads" calls.vcf; cat "$reads.idx" '~{named}' > calls.vcf.idx; echo '~{label}' >> calls.vcf.idx`;
      const wdl = callingWdl({
        inputs: "File named  String label",
        command,
        outputs: "File index = find.index",
      }).replace("Array[File] others", 'File index = "calls.vcf.idx"  Array[File] others');
      const { input, pinning, out } = pipelineProject({
        fields: {
          inputs: { reads: "${input:reads}", "find.named": "${input:reads}.idx", "find.label": "${comparator:id}" },
        },
        files: {
          "main.wdl": wdl,
          "data/reads.txt.idx": "index\n",
          "tools/evaluator": script('cat "$2.idx" > "$4.txt"'),
        },
        edit: (plan) => Object.assign(plan, { gate: undefined, evaluation: draftPlan().evaluation }),
      });
      expect((await call("validate", { plan: [input.plan] })).codes).toEqual(["placeholder_unknown"]);
      await mustCall("pin", pinning);
      await mustCall("execute", input);
      expect(readText(out, "evaluation/wf.txt")).toBe("index\nindex\nwf\n");
    },
  );

  test("runs once for each sample of a study, on that sample's reads", SLOW, async () => {
    const { input, pinning, manifest } = pipelineProject({
      fields: { inputs: { reads: "${input:any}.idx" } },
      files: { "data/reads.txt.idx": vcf([60]), "data/b.txt": "b", "data/b.txt.idx": vcf([60, 80, 120], "b") },
      edit(plan) {
        plan.inputs.b = { path: "data/b.txt" };
        plan.samples = [
          { id: "A", inputs: { any: "reads" } },
          { id: "B", inputs: { any: "b" } },
        ];
      },
    });
    await mustCall("pin", pinning);
    const { rows } = await mustCall("execute", input);
    expect(["A", "B", "all"].map((sample) => snvs(rows, sample).tp)).toEqual([1, 3, 4]);
    expect(manifest().callsets.flatMap(({ files }) => files)).toEqual(
      ["A", "B"].map((sample) => `samples/${sample}/workflows/wf/outputs/vcf/calls.vcf`),
    );
  });

  test("is frozen with its text and logs sealed, and then evaluated", SLOW, async () => {
    const box = await lockbox({
      edit: (plan) => scorePipeline(plan),
      files: { "main.wdl": callingWdl({ command: 'echo PATIENT >&2; cp "$reads" calls.vcf' }) },
      sealWith: { min_stratum: 2 },
    });
    const frozen = await box.freeze({ slot: { wdl: join(box.cwd, "main.wdl") }, isolation: "bubblewrap" });
    expect(filesHolding("PATIENT", frozen)).toEqual([]);
    const { problems, json } = await box.evaluate([frozen]);
    expect(problems).toEqual([]);
    expect(snvs(json.rows).tp).toBe(2);
  });
});

describeWith(NEEDS, "a workflow's source", () => {
  test("is pinned with its imports, and runs only as pinned", SLOW, async () => {
    const { cwd, plan, input, pinning } = pipelineProject({
      fields: { source: { path: "main.wdl" } },
      files: IMPORTING,
    });
    const dryRun = async () => (await call("dry-run", input)).codes;
    expect(await dryRun()).toEqual(["pin_missing"]);
    await mustCall("pin", pinning);
    expect(readJson(plan).comparators[0].workflow.source.imports).toEqual([
      { path: "lib/more.wdl", sha256: sha256(IMPORTING["lib/more.wdl"]) },
    ]);
    const { files } = await mustCall("inputs", { plan, only: "wf" });
    expect(files.map(({ path }) => path)).toEqual(["data/reads.txt", "data/ref.fa", "main.wdl", "lib/more.wdl"]);
    writeFiles(cwd, { "lib/more.wdl": "version 1.1\nstruct Other { Int n }\n" });
    expect(await dryRun()).toEqual(["hash_mismatch"]);
    expect((await call("pin", pinning)).codes).toEqual(["hash_mismatch"]);
    await mustCall("pin", { ...pinning, update: true });
    expect(await dryRun()).toEqual([]);
  });

  test("may be a bundle, which is held to its digest", SLOW, async () => {
    const { cwd, input, pinning, manifest } = pipelineProject({ fields: { source: { bundle: "demo" } } });
    const store = (wdl) => {
      rmSync(join(cwd, "demo"), { recursive: true, force: true });
      const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", wdl]]);
      writeBundle(bundle, join(cwd, "demo"));
      return bundle.digest;
    };
    store(callingWdl({ head: "# first" }));
    await mustCall("pin", pinning);
    const digest = store(callingWdl());
    expect((await call("execute", input)).codes).toEqual(["hash_mismatch"]);
    await mustCall("pin", { ...pinning, update: true });
    await mustCall("execute", input);
    expect(manifest().workflows[0].bundle).toEqual({ name: "demo@1.0.0", digest });
  });

  test.each([
    ["an unfilled slot", {}, { slot: {} }, "slot_unset"],
    ["an absent file", {}, { slot: { wdl: "absent.wdl" } }, "input_missing"],
    ["an output that is not there", { callset: "calls" }, {}, "output_role_unknown"],
    ["a missing input", { inputs: {} }, {}, "input_required"],
    ["a task with no image", {}, { isolation: "auto" }, "image_not_named"],
  ])("is refused for %s, and nothing is written", SLOW, async (_, fields, given, code) => {
    const { input, out } = pipelineProject({ fields });
    expect((await call("execute", { ...input, ...given })).codes).toEqual([code]);
    expect(existsSync(out)).toBe(false);
  });
});

describeWith(NEEDS, "the truth is kept from a workflow", () => {
  test.each([
    ["as an input", "${input:truth}", "truth_exposed"],
    ["through a binding", "${binding:confident_bed}", "truth_exposed"],
    ["as a copy", "${input:copy}", "truth_alias"],
    ["as a hard link", "${input:link}", "truth_alias"],
    ["as a path", "data/truth.vcf", "workflow_input_unpinned"],
    ["as a path that starts at another input", "${input:reads}/../truth.vcf", "placeholder_partial"],
  ])("%s", SLOW, async (_, reads, code) => {
    const { input } = pipelineProject({
      fields: { inputs: { reads } },
      files: { "copy.txt": FILES["data/truth.vcf"] },
      edit(plan, cwd) {
        linkSync(join(cwd, "data/truth.vcf"), join(cwd, "link.txt"));
        plan.inputs.copy = { path: "copy.txt" };
        plan.inputs.link = { path: "link.txt", sha256: sha256(FILES["data/truth.vcf"]) };
      },
    });
    expect(await call("execute", input)).toMatchObject({ exitCode: 2, codes: [code] });
  });

  test.each([
    [
      "a task's default",
      (path) => ({ inputs: `File t = "${path}"`, command: "cat '~{t}' || true; cp $reads calls.vcf" }),
    ],
    ["an expression", (path) => ({ inputs: `String t = read_string("${path}")` })],
    ["a command", (path) => ({ command: `cp '${path}' calls.vcf` })],
    ["a link that a task makes", (path) => ({ command: `ln -s '${path}' calls.vcf` })],
    ["an output", (path) => ({ outputs: `File t = "${path}"` })],
  ])("named by %s", SLOW, async (_, parts) => {
    const { cwd, input, out } = pipelineProject();
    writeFiles(cwd, { "main.wdl": callingWdl(parts(join(cwd, "data/truth.vcf"))) });
    expect((await call("execute", input)).exitCode).toBe(1);
    expect(filesHolding("source=truth", out)).toEqual([]);
  });

  test.each([
    ["a hard link", linkSync, "truth_alias"],
    ["a symbolic link", symlinkSync, "wdl_import_outside"],
  ])("imported through %s, whose syntax error would quote it", SLOW, async (_, link, code) => {
    const { cwd, input } = pipelineProject({ files: { "main.wdl": callingWdl({ head: 'import "t.wdl"' }) } });
    link(join(cwd, "data/truth.vcf"), join(cwd, "t.wdl"));
    expect((await call("execute", input)).codes).toEqual([code]);
  });

  test("as the slot's file", SLOW, async () => {
    const { cwd, input } = pipelineProject();
    expect((await call("execute", { ...input, slot: { wdl: join(cwd, "data/truth.vcf") } })).codes).toEqual([
      "truth_alias",
    ]);
  });

  test("where a copy lies among the system's folders, which a task with no image is shown", SLOW, async () => {
    const system = "/usr/share/common-licenses/BSD";
    const run = async (index) => {
      const command = `cat ${system} >&2 || true; cp "$reads" calls.vcf`;
      const { input, out } = pipelineProject({
        files: { "main.wdl": callingWdl({ command }), "data/truth.vcf.idx": index },
        edit: (plan) => Object.assign(plan.inputs.truth, { sidecars: [{ path: "data/truth.vcf.idx" }] }),
      });
      await mustCall("execute", input);
      return readText(out, "workflows/wf/tasks/find/stderr.txt");
    };
    expect(await run("another index")).toBe(readText(system));
    expect(await run(readText(system))).not.toContain("Redistribution");
  });
});

describeWith(NEEDS, "a URL that a comparator's WDL names", () => {
  const documented = JSON.parse(example("docs/pipelines.md", "json", "panel_vcf"));
  const [URL] = Object.keys(documented.files);
  const mapping = (path, text) => ({
    "main.wdl": callingWdl({ inputs: `File panel = "${URL}"`, command: "cp '~{panel}' calls.vcf" }),
    "benchlock.json": { files: { [URL]: { path, sha256: sha256(text) } } },
    [path]: text,
  });

  test("is given only once the plan pins its copy as an input", SLOW, async () => {
    const panel = vcf([120], "panel");
    const { cwd, plan, input, pinning, manifest } = pipelineProject({ files: mapping("refs/panel.vcf", panel) });
    expect((await call("execute", input)).codes).toEqual(["wdl_file_url"]);
    await mustCall("pin", pinning);
    expect(readJson(plan)).toMatchObject({
      inputs: { panel_vcf: { path: "refs/panel.vcf", sha256: sha256(panel) } },
      comparators: [{ workflow: documented }],
    });
    expect((await mustCall("pin", pinning)).changed).toEqual([]);
    // Once it is pinned, the settings have no say.
    writeFiles(cwd, mapping("data/truth.vcf", FILES["data/truth.vcf"]));
    expect(snvs((await mustCall("execute", input)).rows).tp).toBe(1);
    expect(manifest().workflows[0].urls).toEqual({ [URL]: sha256(panel) });
  });

  test("cannot be pinned to the truth", SLOW, async () => {
    const { pinning } = pipelineProject({ files: mapping("copy.vcf", FILES["data/truth.vcf"]) });
    expect((await call("pin", pinning)).codes).toEqual(["truth_exposed"]);
  });
});
