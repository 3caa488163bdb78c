import { mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GiB } from "../../../src/core/limits.ts";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { readJson, writeFiles } from "../../support/files.ts";
import { testHost } from "../../support/host.ts";
import { resumable } from "../../support/resuming.ts";
import { describeWith } from "../../support/tools.ts";

/** A workflow of one task `t`, which hands on its one input and its output `out`. */
const single = ({
  type = "File",
  command,
  output = "String out = read_string(stdout())",
  runtime = "",
}) => `version development
workflow demo { input { ${type} data } call t { input: data } output { ${output.split(" ")[0]} out = t.out } }
task t {
  input { ${type} data }
  command <<< ${command} >>>
  output { ${output} }
  runtime { container: "shell:1"  ${runtime} }
}`;
const inputs = { data: "data/a.txt" };

describeWith(["miniwdl", NEEDS.docker], "an approved run", () => {
  test("records each attempt of a task, and prints the streams of any", async () => {
    const wdl = single({ command: "cat /proc/sys/kernel/random/uuid; exit 7", runtime: "maxRetries: 2" });
    const site = resumable({ wdl, inputs });
    const statuses = [];
    const progress = (_, __, status) => ({ advance() {}, done: () => status && statuses.push(status()) });
    const { id: run, json } = await site.go({}, testHost({ progress }));
    expect(statuses).toEqual(["0 queued, 0 running, 0 done, 1 failed"]);
    expect(json.tasks).toMatchObject([{ state: "failed", attempt: 3, exit_code: 7 }]);
    expect(readJson(json.out, "manifest.json").tasks[0].attempts).toMatchObject(
      ["tasks/t/attempt-1", "tasks/t/attempt-2", "tasks/t"].map((logs) => ({ logs, exit_code: 7 })),
    );
    const logs = (input) => site.runs("logs", { run, call: "t", ...input });
    const printed = await Promise.all([1, 2, 3].map(async (attempt) => (await logs({ attempt })).json.stdout.text));
    expect(new Set(printed).size).toBe(3);
    expect((await logs({ bytes: 5 })).json.stdout).toMatchObject({ bytes: 37, text: printed[2].slice(-5) });
    for (const input of [{ attempt: 4 }, { call: "../t" }])
      expect((await logs(input)).codes).toEqual(["task_not_found"]);
  });

  test("binds every name and byte of a Directory", async () => {
    const wdl = single({ type: "Directory", command: "cd '~{data}'; echo $(find . | sort) $(cat link)" });
    const site = resumable({ wdl, inputs: { data: "data/db" }, files: { "data/db/sub/x y": "x" } });
    const db = join(site.cwd, "data/db");
    mkdirSync(join(db, "empty"));
    symlinkSync("../a.txt", join(db, "link"));
    const { json } = await site.go();
    expect(readJson(json.out, "outputs.json").out).toBe(". ./empty ./link ./sub ./sub/x y first");
    mkdirSync(join(db, "added"));
    expect((await site.run(json.plan_digest)).problems[0].message).toContain("the folders");
    expect((await site.go({ resume: json.id })).reused).toEqual([]);
    symlinkSync("..", join(db, "sub/loop"));
    expect((await site.plan()).codes).toEqual(["input_folder_unusable"]);
    symlinkSync(join(site.cwd, "benchlock.json"), join(db, "a-secret"));
    expect((await site.plan()).codes).toEqual(["input_outside_roots"]);
    writeFiles(site.cwd, { "inputs.json": inputs });
    expect((await site.plan()).codes).toEqual(["input_wrong_type"]);
  });

  test("takes 10,000 files in and out, beside one of 100 GB, with no budget raised", { timeout: 300_000 }, async () => {
    const command = "truncate -s 100G whole.bam; cp -r '~{data}' copies";
    const wdl = single({ type: "Directory", command, output: 'Array[File] out = glob("copies/*")' });
    const files = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`data/many/${n}`, `${n}`]));
    const site = resumable({ wdl, inputs: { data: "data/many" }, files });
    const { codes, json } = await site.go();
    expect([codes, json.result.artifacts[0].files.length]).toEqual([[], 10_000]);
    expect((await call("verify", { dir: json.out })).ok).toBe(true);
    expect(readJson(json.out, "plan.json").budgets.artifact_bytes).toBeGreaterThan(100 * GiB);
    truncateSync(join(site.cwd, "data/many/0"), 100 * GiB);
    expect((await site.plan({ bind: "stat" })).codes).toEqual([]);
  });

  test("is planned with what each task would not get", async () => {
    const wdl = single({ command: "true", runtime: 'cpu: 2 * 32  memory: "2 GiB"  maxRetries: 11' });
    const site = resumable({ wdl, inputs, settings: { budgets: { cpus: 1000, memory_bytes: GiB } } });
    const { json, report } = await site.plan();
    const cpus = { task: "t", resource: "cpus", asked: 64, given: availableParallelism(), limit: "machine" };
    expect(json.shortfalls).toEqual([
      ...(cpus.given < 64 ? [cpus] : []),
      { task: "t", resource: "memory_bytes", asked: 2 * GiB, given: GiB, limit: "budget" },
      { task: "t", resource: "retries", asked: 11, given: 10, limit: "benchlock" },
    ]);
    expect(JSON.stringify(report)).toContain("would get less");
    const modest = resumable({ wdl: single({ command: "true", runtime: 'cpu: 1  memory: "100 MiB"' }), inputs });
    expect((await modest.plan()).json.shortfalls).toEqual([]);
  });

  test("accepts any status of a task that allows it, and none of a sandbox that broke", async () => {
    const task = single({ type: "String", command: "exit 1", runtime: 'returnCodes: "*"' });
    const wdl = task.replace("  input { String data }", "  input { env String data }");
    const codesWith = async (bytes) => (await resumable({ wdl, inputs: { data: "x".repeat(bytes) } }).go()).codes;
    expect(await codesWith(1000)).toEqual([]);
    // Linux starts no program with so long a variable.
    expect(await codesWith(200_000)).toEqual(["program_not_started"]);
  });
});
