import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { readJson, readText, writeFiles } from "../../support/files.ts";
import { testHost } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes, taskWdl } from "../../support/wdl.ts";

const wdl = {
  command: "echo hello > a.txt; echo bye > b.txt; echo 'a note' >&2",
  outputs:
    'File a = "a.txt"  Array[File] all = glob("*.txt")  Pair[Int, String] pair = (1, "one")  File? none = "none"',
};

describeWith(["miniwdl", "bwrap"], "assertions", () => {
  test("each passes on the right output and fails on a wrong one", async () => {
    const right = [
      { kind: "value_equals", output: "pair", expected: { right: "one", left: 1 } },
      { kind: "value_equals", output: "t.all", expected: ["a.txt", "b.txt"] },
      { kind: "value_equals", output: "none", expected: null },
      { kind: "file_digest", output: "a", size: 6, sha256: sha256("hello\n") },
      { kind: "content_digest", output: "all[1]", sha256: sha256("bye\n") },
      { kind: "contains", output: "a", text: "ell" },
      { kind: "contains", output: "pair.right", text: "on" },
    ];
    const wrong = [
      { kind: "value_equals", output: "pair.left", expected: "1" },
      { kind: "value_equals", output: "all[2]", expected: null },
      { kind: "file_digest", output: "a", size: 7, sha256: sha256("hello\n") },
      { kind: "file_digest", output: "a", size: 6, sha256: sha256("hallo\n") },
      { kind: "contains", output: "a", text: "a.txt" },
      { kind: "contains", output: "all", text: "hello" },
      { kind: "contains", output: "none", text: "null" },
      { kind: "vcf_digest", output: "a", sha256: sha256("") },
    ];
    const suite = await fixtureSuite({ right: { wdl, assertions: right }, wrong: { wdl, assertions: wrong } });
    const result = await suite.test();
    expect(outcomes(result)).toEqual({ right: "passed", wrong: "assertion_failed" });
    expect(result.exitCode).toBe(1);
    expect(result.problems).toHaveLength(wrong.length);
    expect(result.problems[0]).toMatchObject({
      message: 'wrong: value_equals does not hold for pair.left.\nexpected: "1"\nobserved: 1\nstderr of t:\na note',
      file: expect.stringContaining("wrong/fixture.json"),
    });
  });

  test("an expected failure passes only for the failure that it describes", async () => {
    const failing = { command: "echo 'bad header' >&2; exit 3" };
    const expecting = (wdl, fields = {}, more = {}) => ({ wdl, assertions: [{ kind: "fails", ...fields }], ...more });
    const suite = await fixtureSuite({
      exact: expecting(failing, { task: "t", exit_code: 3, stderr: "bad header" }),
      evaluation: expecting({ outputs: "Int n = read_int(stdout())" }, { code: "wdl_evaluation" }),
      "other-kind": expecting({ outputs: "Int n = read_int(stdout())" }),
      "other-status": expecting(failing, { exit_code: 4 }),
      "other-text": expecting(failing, { stderr: "bad footer" }),
      "other-task": expecting(failing, { task: "u" }),
      succeeds: expecting({}),
      "no-program": expecting({ command: "no-such-tool" }),
      overflows: expecting({ command: "yes >&2" }, {}, { budgets: { log_bytes: 100 } }),
    });
    const { exact, evaluation, overflows, ...others } = outcomes(await suite.test());
    expect([exact, evaluation, overflows]).toEqual(["passed", "passed", "log_overflow"]);
    expect(Object.values(others)).toEqual(Array(6).fill("assertion_failed"));
  });

  test("a crash or a missing program is an expected failure only where the fixture says so", async () => {
    const expecting = (wdl, fields) => ({ wdl, assertions: [{ kind: "fails", ...fields }] });
    const suite = await fixtureSuite({
      killed: expecting({ command: "kill -9 $$" }),
      "killed-named": expecting({ command: "kill -9 $$" }, { exit_code: 137 }),
      piped: expecting({ command: "no-such-tool | grep x" }, { exit_code: 1 }),
      "piped-present": expecting({ command: "true | grep x" }, { exit_code: 1 }),
      unwritten: expecting({ command: "no-such-tool; true", outputs: 'File a = "a"' }, { code: "task_output_missing" }),
    });
    expect(outcomes(await suite.test())).toEqual({
      killed: "assertion_failed",
      "killed-named": "passed",
      piped: "assertion_failed",
      "piped-present": "passed",
      unwritten: "assertion_failed",
    });
  });

  test("a failure in a task's outputs can be expected of that task", async () => {
    const task = taskWdl({ command: "echo 'no reads' >&2", outputs: 'File a = "a"' });
    const expecting = (wdl, task) => ({
      wdl,
      assertions: [{ kind: "fails", code: "task_output_missing", task, stderr: "no reads" }],
    });
    const workflow = `${task}task u { command {} }\nworkflow w { call u\n call t after u }`;
    const suite = await fixtureSuite({
      alone: expecting(task, "t"),
      called: expecting(workflow, "t"),
      other: expecting(workflow, "u"),
    });
    expect(outcomes(await suite.test())).toEqual({ alone: "passed", called: "passed", other: "assertion_failed" });
  });

  test("a number that JSON cannot hold is recorded and compared as its text", async () => {
    const command = "echo nan > f; echo 9007199254740993 > n";
    const outputs = 'Float f = read_float("f")  Int n = read_int("n")  Float plain = 0.5';
    const suite = await fixtureSuite({ odd: { wdl: { command, outputs } } });
    await suite.test({ update: true });
    const { assertions } = readJson(suite.folder, "odd/fixture.json");
    expect(assertions.map(({ expected }) => expected)).toEqual(["NaN", "9007199254740993", 0.5]);
    expect(outcomes(await suite.test())).toEqual({ odd: "passed" });
  });

  test("--update records assertions that survive a second run, and catch a change", async () => {
    const calling = (allele) => ({
      command: `printf '##date=%s\\n#CHROM\\n1\\t5\\t${allele}\\n' "$RANDOM$(date +%N)" | gzip > c.vcf.gz; echo 1 > n`,
      outputs: 'File calls = "c.vcf.gz"  Int n = read_int("n")  Array[File] all = ["n"]',
    });
    const suite = await fixtureSuite({
      empty: { wdl: calling("A") },
      named: { wdl: calling("A"), assertions: [{ kind: "vcf_digest", output: "calls" }] },
    });
    expect((await suite.test()).codes).toEqual(["assertion_unrecorded"]);
    expect((await suite.test({ update: true })).json).toMatchObject({ ok: true, status: "UPDATED", passed: 0 });
    expect(readJson(suite.folder, "empty/fixture.json").assertions).toMatchObject([
      { kind: "vcf_digest", output: "calls", records: 1 },
      { kind: "value_equals", output: "n", expected: 1 },
      { kind: "value_equals", output: "all", expected: ["n"] },
      { kind: "file_digest", output: "all[0]", size: 2, sha256: sha256("1\n") },
    ]);
    writeFiles(suite.folder, { "named/main.wdl": taskWdl(calling("C")) });
    expect(outcomes(await suite.test())).toEqual({ empty: "passed", named: "assertion_failed" });
  });

  test("JUnit has each case, and never leaves an earlier run's passes standing", async () => {
    const suite = await fixtureSuite({ good: { wdl }, bad: { wdl: { command: "echo '<boom>' >&2; false" } } });
    const junit = join(suite.root, "reports/junit.xml");
    await suite.test({ junit });
    expect(readText(junit)).toMatch(/tests="2" failures="1" errors="0".*<failure type="step_failed".*&#60;boom/s);
    writeFiles(suite.folder, { "good/main.wdl": "version 1.0\ntask {" });
    await suite.test({ junit });
    expect(readText(junit)).toMatch(/tests="1" failures="0" errors="1".*<error type="wdl_syntax"/s);
    expect((await suite.test({ out: suite.out, junit: join(suite.out, "junit.xml") })).codes).toEqual(["usage"]);
    expect((await suite.test({ junit: suite.root })).problems).toMatchObject([{ code: "usage", file: suite.root }]);
  });

  test("--update is refused in CI, and writes nothing", async () => {
    const suite = await fixtureSuite({ empty: { wdl } });
    const before = readText(suite.folder, "empty/fixture.json");
    expect(await suite.test({ update: true }, testHost({ ci: true }))).toMatchObject({
      exitCode: 2,
      codes: ["update_in_ci"],
    });
    expect(readText(suite.folder, "empty/fixture.json")).toBe(before);
  });
});
