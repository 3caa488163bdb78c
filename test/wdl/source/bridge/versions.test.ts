import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeBundle } from "../../../../src/wdl/bundles/bundle.ts";
import { call } from "../../../support/commands.ts";
import { tempFolder } from "../../../support/files.ts";
import { callingWdl, pipelineProject } from "../../../support/pipeline.ts";
import { workspace } from "../../../support/runs.ts";
import { describeWith, which } from "../../../support/tools.ts";
import { fixtureSuite, outcomes, taskWdl } from "../../../support/wdl.ts";

const OLDER = which("miniwdl") && /^miniwdl v1\.1[34]\./.test(execFileSync("miniwdl", ["--version"]).toString());

const as = (version, wdl) => wdl.replace("version 1.1", `# A comment\n\nversion ${version}`);
const says = (expected) => [{ kind: "value_equals", output: "said", expected }];
const check = (files) => call("wdl check", { sources: [join(tempFolder(files), "main.wdl")] });

/** Each takes a version of WDL, and is as far as a command gets before it would start a task. */
const COMMANDS = {
  "a check": (version) => check({ "main.wdl": as(version, taskWdl({})) }),
  "a check of its importer": (version) =>
    check({ "main.wdl": 'version 1.1\nimport "lib.wdl"\n', "lib.wdl": as(version, taskWdl({})) }),
  "a fixture test": async (version) => (await fixtureSuite({ a: { wdl: as(version, taskWdl({})) } })).test(),
  "a comparator": (version) =>
    call("execute", pipelineProject({ files: { "main.wdl": as(version, callingWdl()) } }).input),
  "an approved run": (version) => {
    const files = [["main.wdl", as(version, taskWdl({ runtime: 'docker: "shell:1"' }))]];
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, files);
    return workspace({ bundle, inputs: {} }).plan();
  },
};

describeWith(["miniwdl", "bwrap"], "every supported miniwdl", () => {
  test("gives the specification's values", async () => {
    const expected = {
      "7.0 / 2": 3.5,
      "7 / 2.0": 3.5,
      "7 / 2": 3,
      "ceil(2.5 / 2)": 2,
      'basename("a/b.txt", "")': "b.txt",
      'basename("a/b.txt", ".txt")': "b",
      'basename("a/b.txt")': "b.txt",
      "read_lines(stdout())[0]": "one",
    };
    const cases = Object.entries(expected).map(([expression, value], index) => {
      const outputs = `${typeof value === "string" ? "String" : "Float"} said = ${expression}`;
      return [`case-${index}`, { wdl: { command: "printf 'one\\r\\n'", outputs }, assertions: says(value) }];
    });
    const result = await (await fixtureSuite(Object.fromEntries(cases))).test();
    expect(outcomes(result)).toEqual(Object.fromEntries(cases.map(([id]) => [id, "passed"])));
  });

  test("honours `return_codes` in a draft of WDL 1.2", async () => {
    const wdl = (code) => `version development\ntask t { command { exit ${code} } requirements { return_codes: 3 } }`;
    const suite = await fixtureSuite({ listed: { wdl: wdl(3) }, unlisted: { wdl: wdl(0) } });
    expect(outcomes(await suite.test())).toEqual({ listed: "passed", unlisted: "step_failed" });
  });
});

describeWith(["miniwdl", "bwrap"], OLDER ? "miniwdl before 1.15" : "miniwdl 1.15", OLDER ? refusals : wdl12);

function refusals() {
  const message = expect.stringContaining("needs miniwdl 1.15");

  test.each(Object.keys(COMMANDS))("refuses WDL 1.2 in %s", async (name) => {
    const problems = [{ code: "miniwdl_too_old", message, line: 3 }];
    expect(await COMMANDS[name]("1.2")).toMatchObject({ exitCode: 4, problems });
    expect(await COMMANDS[name]("1.1")).toMatchObject({ exitCode: 0 });
  });

  test.each(["{KEY: [1]}", "collect_by_key([(KEY, 1)])"])("refuses Float keys in %s", async (map) => {
    const keyed = (key) =>
      check({ "main.wdl": taskWdl({ outputs: `Int n = length(keys(${map.replace("KEY", key)}))` }) });
    expect(await keyed("0.5")).toMatchObject({ exitCode: 4, problems: [{ message, line: 7 }] });
    expect(await keyed("5")).toMatchObject({ exitCode: 0 });
  });
}

function wdl12() {
  test.each(Object.keys(COMMANDS))("takes WDL 1.2 in %s", async (name) => {
    expect(await COMMANDS[name]("1.2")).toMatchObject({ exitCode: 0 });
  });

  test("gives each retry its own `task.attempt`, and reads no file beside the WDL", async () => {
    const retried = (retries) => `version 1.2
      task t {
        command <<< test ~{task.attempt} = 2 >>>
        output { Int said = task.attempt }
        requirements { max_retries: ${retries} }
      }`;
    const suite = await fixtureSuite({
      enough: { wdl: retried(3), assertions: says(2) },
      few: { wdl: retried(1) },
      beside: { wdl: 'version 1.2\ntask t { File f = "main.wdl" command <<< cat ~{f} >>> }' },
    });
    expect(outcomes(await suite.test())).toEqual({ enough: "passed", few: "step_failed", beside: "wdl_host_file" });
  });
}
