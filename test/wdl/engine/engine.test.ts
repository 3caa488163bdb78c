import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { readText, tempFolder } from "../../support/files.ts";
import { testHost } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

const says = (output, text) => ({ kind: "contains", output, text });
const equals = (output, expected) => ({ kind: "value_equals", output, expected });
const withFile = { data: { "in.txt": "the input\n" }, inputs: { f: { $fixture: "in.txt" } } };
const linking = (command, outputs = 'File out = "out.txt"') => ({
  ...withFile,
  wdl: { inputs: "File f", command, outputs },
  assertions: [says("out", "the input")],
});

const PIPELINE = `version 1.1
import "inner.wdl"
workflow main {
  input { File f  Array[String] words }
  scatter (word in words) { call inner.twice { input: f, word } }
  call inner.join { input: parts = twice.out, extra = write_lines(["end"]) }
  output { File joined = join.out  Array[File] parts = twice.out  File same = f  File again = f  Int lines = length(read_lines(join.out)) }
}`;
const INNER = `version 1.1
workflow twice {
  input { File f  String word }
  call add { input: f, word }
  call add as more { input: f = add.out, word }
  output { File out = more.out }
}
task add {
  input { File f  String word }
  command <<< umask 077; cat ~{f} > out.txt; echo ~{word} >> out.txt >>>
  output { File out = "out.txt" }
}
task join {
  input { Array[File] parts  File extra }
  command <<< cat ~{sep(" ", parts)} ~{extra} >>>
  output { File out = stdout() }
}`;

for (const isolation of ["bubblewrap", "none"]) {
  describeWith(["miniwdl", NEEDS[isolation]], `the WDL engine under ${isolation}`, () => {
    test("passes files through scatters and subworkflows, and keeps only the declared outputs", async () => {
      const suite = await fixtureSuite({
        main: {
          wdl: PIPELINE,
          data: { ...withFile.data, "inner.wdl": INNER },
          inputs: { ...withFile.inputs, words: ["a", "b"] },
          assertions: [equals("lines", 7)],
        },
      });
      const { json } = await suite.test({ isolation, out: suite.out });
      expect(json.problems).toBeUndefined();
      const [{ outputs, tasks }] = json.cases;
      expect(readText(suite.out, outputs.joined)).toBe("the input\na\na\nthe input\nb\nb\nend\n");
      expect(outputs.parts.map((path) => readText(suite.out, path))).toEqual([
        "the input\na\na\n",
        "the input\nb\nb\n",
      ]);
      expect(tasks.map((it) => it.call)).toEqual([
        "join",
        "twice-0/add",
        "twice-0/more",
        "twice-1/add",
        "twice-1/more",
      ]);
      expect(json.isolation.driver).toBe(isolation);
      expect((await call("verify", { dir: suite.out, expect: json.manifest_digest })).json.status).toBe("VERIFIED");
      expect(readText(suite.out, "manifest.json")).not.toContain(suite.root);
    });

    test("collects a link that stays inside the run as a file, and refuses one that leaves", async () => {
      const outside = join(tempFolder({ "host.txt": "the input, from the host" }), "host.txt");
      const suite = await fixtureSuite({
        "to-input": linking("ln -s ~{f} out.txt"),
        "to-real-input": linking("ln -s $(realpath ~{f}) out.txt"),
        "to-relative-input": linking("mkdir d; ln -sr ~{f} d/a; ln -s d/a out.txt"),
        "to-own-file": linking("cp ~{f} real; ln -s $PWD/real out.txt"),
        globbed: linking("ln -s ~{f} out.txt", 'Array[File] out = glob("*.txt")'),
        litter: linking(`ln -s ${outside} litter; ln -s nowhere broken; mkfifo pipe; cp ~{f} out.txt`),
        leaves: linking(`ln -s ${outside} out.txt`),
        "leaves-in-steps": linking(`ln -s ../../../../../../../../../../..${outside} a; ln -s a out.txt`),
        "leaves-in-glob": linking(`ln -s ${outside} out.txt`, 'Array[File] out = glob("*.txt")'),
        "leaves-optional": linking(`ln -s ${outside} out.txt`, 'File? out = "out.txt"'),
        "leaves-when-read": linking(`ln -s ${outside} out.txt`, 'String out = read_string("out.txt")'),
      });
      for (const [name, outcome] of Object.entries(outcomes(await suite.test({ isolation }))))
        expect([name, outcome]).toEqual([name, name.startsWith("leaves") ? "output_escapes" : "passed"]);
    });
  });
}

describeWith(["miniwdl", "bwrap"], "the WDL engine", () => {
  test("lets no expression read the host or name a URL", async () => {
    const secret = join(tempFolder({ "host.txt": "host words" }), "host.txt");
    const workflow = (body) => ({
      wdl: `version 1.0\nworkflow w {\n${body}\n}\ntask t { input { File f } command {} }`,
    });
    const suite = await fixtureSuite({
      workflow: workflow(`output { String s = read_string("${secret}") }`),
      size: workflow(`output { Float s = size("${secret}") }`),
      passed: workflow(`call t { input: f = "${secret}" }`),
      returned: workflow(`output { File f = "${secret}" }`),
      url: workflow('output { String s = read_string("http://127.0.0.1:9/a.txt") }'),
      "task-input": { wdl: { inputs: `String s = read_string("${secret}")`, outputs: "String o = s" } },
      "task-output": { wdl: { outputs: `String s = read_string("${secret}")` } },
      "task-file": { wdl: { outputs: `File f = "${secret}"` } },
    });
    const result = await suite.test();
    expect(Object.values(outcomes(result))).toEqual(Array(8).fill("wdl_host_file"));
    expect(JSON.stringify(result.json)).not.toContain("host words");
  });

  test("holds a run to each budget, and passes the same run within them", async () => {
    const files = {
      command: "for n in 1 2 3; do head -c 1000 /dev/zero > $n.bin; done",
      outputs: 'Array[File] all = glob("*.bin")',
    };
    const scatter = "version 1.0\nworkflow w { scatter (n in range(3)) { call t } }\ntask t { command { true } }";
    const suite = await fixtureSuite({
      tasks: { wdl: scatter, budgets: { tasks: 2 } },
      "tasks-within": { wdl: scatter, budgets: { tasks: 3 } },
      count: { wdl: files, budgets: { artifacts: 2 } },
      size: { wdl: files, budgets: { artifact_bytes: 999 } },
      within: { wdl: files, budgets: { artifacts: 3, artifact_bytes: 1000 } },
      wall: { wdl: { command: "sleep 600" }, budgets: { wall_seconds: 1 } },
      memory: {
        wdl: "version 1.0\nworkflow w { output { Int n = length(range(4000000000)) } }",
        budgets: { wall_seconds: 2 },
      },
      stdout: { wdl: { command: "yes" }, budgets: { log_bytes: 1000 } },
      "stdout-as-data": { wdl: { command: "seq 1000", outputs: "File f = stdout()" }, budgets: { log_bytes: 1000 } },
    });
    expect(outcomes(await suite.test())).toEqual({
      tasks: "task_limit",
      "tasks-within": "passed",
      count: "artifact_limit",
      size: "artifact_limit",
      within: "passed",
      wall: "timeout",
      memory: expect.stringMatching(/timeout|miniwdl_limit/),
      stdout: "log_overflow",
      "stdout-as-data": "passed",
    });
  });

  test("stops the other tasks when one fails, and shows its standard error", async () => {
    const wdl = `version 1.0
      workflow w { scatter (n in [0, 600]) { call t { input: n = n } } }
      task t { input { Int n } command { sleep ~{n}; echo "it broke" >&2; exit 3 } }`;
    const { json } = await (await fixtureSuite({ broken: { wdl } })).test();
    expect(json.problems).toMatchObject([
      { code: "step_failed", message: expect.stringContaining("it broke"), line: 3 },
    ]);
    expect(json.cases[0].tasks[0]).toMatchObject({ call: "t-0", exit_code: 3 });
  });

  test("follows the habits of real repositories, and records what it changed", async () => {
    const linked = {
      inputs: "File f",
      command: "set -e; ln ~{f} out.txt; echo more >> ~{f}",
      outputs: 'File out = "out.txt"',
    };
    const suite = await fixtureSuite({
      cloud: {
        wdl: {
          command: "echo tried >&2; exit 1",
          runtime: 'memory: "4000 GB"  cpu: 900  disks: "local-disk 9 SSD"  preemptible: 3  maxRetries: 2',
        },
        assertions: [{ kind: "fails" }],
      },
      codes: { wdl: { command: "exit 3", runtime: "returnCodes: [3]" } },
      "codes-without-0": { wdl: { runtime: "returnCodes: [3]" } },
      copied: { ...withFile, wdl: linked, copy_inputs: true, assertions: [says("out", "more")] },
      mounted: { ...withFile, wdl: linked },
      home: { wdl: { command: "set -e; whoami; touch ~/.config" } },
      "draft-2": {
        wdl: "task t {\n Int n\n command { echo ${n} }\n output { Int m = read_int(stdout()) }\n}\nworkflow w { call t }",
        inputs: { "w.t.n": 4 },
        assertions: [equals("w.t.m", 4)],
      },
      missing: { wdl: { outputs: 'File f = "absent.txt"' } },
    });
    const result = await suite.test();
    expect(outcomes(result)).toEqual({
      cloud: "passed",
      codes: "passed",
      "codes-without-0": "step_failed",
      copied: "passed",
      mounted: "step_failed",
      home: "passed",
      "draft-2": "passed",
      missing: "task_output_missing",
    });
    expect(result.json.cases[0].tasks).toMatchObject([
      { clamped: { cpus: 900, memory_bytes: 4e12 }, ignored: ["disks", "preemptible"] },
    ]);
    expect(result.problems.at(-1).hint).toContain("copy_inputs");
    expect(readText(suite.folder, "copied/in.txt")).toBe("the input\n");
  });

  test("keeps a file's name and its index beside it, and shows no other file", async () => {
    const data = { "my réads.bam": "b", "my réads.bam.bai": "i", "other.txt": "o" };
    const wdl = {
      inputs: "File f  File? i",
      command: 'ls "$(dirname "~{f}")"',
      outputs: "Array[String] seen = read_lines(stdout())",
    };
    const assertions = [equals("seen", ["my réads.bam", "my réads.bam.bai"])];
    const f = { $fixture: "my réads.bam" };
    const suite = await fixtureSuite({
      named: { wdl, data, assertions, inputs: { f, i: { $fixture: "my réads.bam.bai" } } },
      unnamed: { wdl, data, assertions, inputs: { f } },
    });
    const result = await suite.test();
    expect(outcomes(result)).toEqual({ named: "passed", unnamed: "passed" });
    expect(result.json.cases.map((it) => it.unnamed_indexes)).toEqual([undefined, ["my réads.bam.bai"]]);
    expect(result.warnings).toMatchObject([{ code: "fixture_neighbour", file: expect.stringContaining("unnamed") }]);
  });

  test("takes and gives folders", async () => {
    const wdl = `version development
      task t {
        input { Directory d }
        command <<< mkdir made; cp -r ~{d}/. made; ln -s sub/b.txt made/c.txt >>>
        output { Directory made = "made" }
      }`;
    const data = { "db/a.txt": "one", "db/sub/b.txt": "two" };
    const suite = await fixtureSuite({
      d: { wdl, data, inputs: { d: { $fixture: "db" } }, assertions: [says("made[c.txt]", "two")] },
    });
    expect(outcomes(await suite.test({ out: suite.out }))).toEqual({ d: "passed" });
    expect(readdirSync(join(suite.out, "cases/d/outputs/made/made"))).toEqual(["a.txt", "c.txt", "sub"]);
  });
});

describeWith(["miniwdl", "bwrap"], "a test's output", () => {
  test("has no name in its task's folder, whose removal would change it while it is judged", async () => {
    const suite = await fixtureSuite({ one: linking("cp ~{f} out.txt") });
    const names = [];
    const outputs = () => readdirSync(suite.root, { recursive: true }).filter((it) => /outputs.*out\.txt$/.test(it));
    const count = () => names.push(...outputs().map((it) => statSync(join(suite.root, it)).nlink));
    const progress = (label) => ({ advance() {}, done: () => label === "Hashing outputs" && count() });
    expect(outcomes(await suite.test({ out: suite.out }, testHost({ progress })))).toEqual({ one: "passed" });
    expect(names).toEqual([1]);
  });
});
