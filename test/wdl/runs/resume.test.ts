import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { start } from "../../support/cli.ts";
import { call } from "../../support/commands.ts";
import { example, shell } from "../../support/docs.ts";
import { IMAGES, NEEDS } from "../../support/engines.ts";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { testHost } from "../../support/host.ts";
import { bundleOf, DATA, resumable, SCATTER, UUID } from "../../support/resuming.ts";
import { IMAGE } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

const STAMPS = ["stamp-0", "stamp-1"];
const pathsIn = ({ json }) => readJson(json.out, "manifest.json").files.map(({ path }) => path);
const kept = (run) => pathsIn(run).filter((path) => /^outputs\/|\/work\//.test(path));

describeWith(["miniwdl", NEEDS.docker], "a resumed run", () => {
  test("repeats no task of a finished one, and only those that a change reaches", async () => {
    const site = resumable();
    const first = await site.go();
    expect([first.codes, first.reused]).toEqual([[], []]);
    // What a task's outputs do not name is dropped, and a final output is stored once.
    expect(kept(first)).toEqual(["outputs/all/all.txt", ...STAMPS.map((it) => `tasks/${it}/work/part.txt`)]);
    const second = await site.go({ resume: first.id });
    expect(second).toMatchObject({ codes: [], reused: ["merge", ...STAMPS], json: { resumes: first.id } });
    expect(pathsIn(second)).toEqual(pathsIn(first));
    expect(readJson(second.json.out, "outputs.json")).toEqual(readJson(first.json.out, "outputs.json"));
    expect(readJson(second.json.out, "manifest.json")).toMatchObject({
      os_sandbox_established: true,
      tasks: Array(3).fill({ reused: true }),
    });
    expect((await call("verify", { dir: second.json.out, whole: true })).ok).toBe(true);

    writeFiles(site.cwd, { "data/b.txt": "other\n" });
    const third = await site.go({ resume: second.id });
    expect(third.reused).toEqual(["stamp-0"]);
    expect(readText(third.json.out, "outputs/all/all.txt")).toMatch(/^first\n.*\nother\n/);

    const { name, digest } = bundleOf(SCATTER);
    const allowlist = [{ bundle: name, digest, images: [IMAGE, IMAGES.callers] }];
    site.configure({ allowlist, images: { "shell:1": IMAGES.callers } });
    expect(await site.go({ resume: third.id })).toMatchObject({ codes: [], reused: [] });
  });

  test("starts from the outputs that a failed one kept, unless one has changed", async () => {
    const site = resumable({ inputs: { data: DATA, first: "exit 3" } });
    const failed = await site.go();
    expect(failed.codes).toEqual(["step_failed"]);
    const part = readText(failed.json.out, "tasks/stamp-0/work/part.txt");
    writeFiles(site.cwd, { "inputs.json": { data: DATA } });
    const resumed = await site.go({ resume: failed.id });
    expect([resumed.codes, resumed.reused]).toEqual([[], STAMPS]);
    expect(readText(resumed.json.out, "outputs/all/all.txt")).toContain(part);

    writeFiles(failed.json.out, { "tasks/stamp-0/work/part.txt": "forged\n" });
    expect(await site.go({ resume: failed.id })).toMatchObject({ reused: [], warnings: [{ code: "reuse_refused" }] });
    expect((await site.go({ resume: "20270101-000000-00000000" })).codes).toEqual(["run_not_found"]);
  });

  test("repeats no finished task after SIGKILL, and shows each task during and after", async () => {
    const site = resumable({ inputs: { data: DATA, first: "sleep 600" } });
    const approve = (await site.plan()).json.plan_digest;
    const args = ["wdl", "run", "demo", "--inputs", "inputs.json", "--approve", approve, "--owner", "tests"];
    const child = start(args, { cwd: site.cwd });
    const logs = (host) => site.runs("logs", { run: site.ids()[0], call: "merge" }, host);
    await vi.waitUntil(async () => (await logs()).json.stderr?.text === "merging\n", {
      timeout: 60_000,
      interval: 200,
    });
    const [run] = site.ids();
    const states = async () => (await site.runs("show", { run })).json.tasks.map(({ state }) => state);
    expect(await states()).toEqual(["running", "done", "done"]);
    expect((await logs(testHost({ ci: true }))).codes).toEqual(["logs_restricted"]);
    expect((await site.run(approve, { resume: run })).codes).toEqual(["run_not_ended"]);
    child.kill("SIGKILL");
    await child;
    expect(await states()).toEqual(["stopped", "done", "done"]);

    // This one is cancelled before it has taken anything over, and still leads back to the first.
    writeFiles(site.cwd, { "inputs.json": { data: DATA } });
    const cancellation = new AbortController();
    const progress = (label) => {
      if (label.startsWith("Snapshotting")) cancellation.abort();
      return { advance() {}, done() {} };
    };
    const cancelled = await site.go({ resume: run }, testHost({ signal: cancellation.signal, progress }));
    expect(cancelled.json.status).toBe("cancelled");
    const resumed = await site.go({ resume: cancelled.id });
    expect([resumed.codes, resumed.reused]).toEqual([[], STAMPS]);
    const stamp = (await site.runs("logs", { run, call: "stamp-1" })).json.stdout.text;
    expect(readText(resumed.json.out, "outputs/all/all.txt")).toContain(stamp);
    rmSync(join(site.runsRoot, run), { recursive: true });
    expect((await site.go({ resume: cancelled.id })).reused).toEqual([]);
  });

  test("gives links, folders, globs and inputs that are handed on the meaning that they had", async () => {
    const wdl = `version development
workflow demo {
  input { File data }
  call make { input: data }
  call use { input: bam = make.bam, index = make.index, tree = make.tree, count = make.count, inner = make.inner }
  output { String seen = use.seen  Directory tree = make.tree }
}
task make {
  input { File data }
  command <<<
    ln -s '~{data}' x.bam; ${UUID} > x.bam.bai; touch 1.n 2.n
    mkdir -p tree/empty real; echo echo ran > tree/tool; chmod +x tree/tool; ln -s tool tree/alias; ln tree/tool tree/twin
    echo inner > real/f; ln -s real linked
  >>>
  output { File bam = "x.bam"  File index = "x.bam.bai"  Directory tree = "tree"  Int count = length(glob("*.n"))  File inner = "linked/f" }
  runtime { container: "shell:1" }
}
task use {
  input { File bam  File index  Directory tree  Int count  File inner }
  command <<< echo $(cat '~{bam}' '~{inner}'; ls '~{tree}'; '~{tree}/alias'; test -e '~{bam}.bai' && echo ~{count}) >>>
  output { String seen = read_string(stdout()) }
  runtime { container: "shell:1" }
}`;
    const site = resumable({ wdl, inputs: { data: "data/a.txt" } });
    const first = await site.go();
    expect(first.problems).toEqual([]);
    expect(readJson(first.json.out, "outputs.json").seen).toBe("first inner alias empty tool twin ran 2");
    expect(kept(first).filter((path) => /x\.bam$|a\.txt$/.test(path))).toEqual([]);
    const second = await site.go({ resume: first.id });
    expect([second.codes, second.reused]).toEqual([[], ["make", "use"]]);
    expect(second.json.result.artifacts).toEqual(first.json.result.artifacts);
  });

  test("runs a task again whose outputs name other files, or could not be evaluated", async () => {
    const wdl = `version 1.1
workflow demo { input { String name } call t { input: name } output { String text = t.text } }
task t {
  input { String name }
  command <<< echo 1 > one; echo 2 > two >>>
  output { String text = read_string(name) }
  runtime { docker: "shell:1" }
}`;
    const site = resumable({ wdl, inputs: { name: "three" } });
    const missing = await site.go();
    expect(missing.json.tasks).toMatchObject([{ state: "failed", problem: "wdl_evaluation" }]);
    expect((await site.go({ resume: missing.id })).reused).toEqual([]);
    writeFiles(site.cwd, { "inputs.json": { name: "one" } });
    const one = await site.go();
    writeFiles(site.cwd, { "inputs.json": { name: "two" } });
    const two = await site.go({ resume: one.id });
    expect([two.reused, readJson(two.json.out, "outputs.json").text]).toEqual([[], "2"]);
  });

  test("follows docs/reuse.md", async () => {
    const site = resumable({ inputs: { data: DATA, first: "exit 3" } });
    const { id: RUN } = await site.go({ owner: `uid-${process.getuid()}` });
    writeFiles(site.cwd, { "inputs.json": { data: DATA } });
    const env = { RUN, DIGEST: (await site.plan()).json.plan_digest, BUNDLE: "./demo" };
    const { stdout } = await shell(example("docs/reuse.md", "sh", "--resume"), site.cwd, env);
    expect(stdout).toMatch(/merge +failed: step_failed.*Standard error\nmerging.*stamp-0 +reused/s);
  });
});
