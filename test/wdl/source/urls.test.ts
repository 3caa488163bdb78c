import { expect, test } from "vitest";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { writeFiles } from "../../support/files.ts";
import { workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

const URL = "gs://bucket/panel.txt";
const wdlOf = (declarations, body = "call t", runtime = "") => `version 1.1
struct Panel { File genes  String name }
task make { command <<< echo ${URL} > made >>> output { File made = "made"  String text = read_string(made) } }
task t { ${declarations} command <<< true >>> runtime { ${runtime} } }
workflow w { ${body} }`;

describeWith(["miniwdl", "bwrap"], "a File that is a URL", () => {
  test("is refused when planning, wherever the WDL spells it", async () => {
    const refused = {
      "task-default": wdlOf(`input { File f = "${URL}" }`),
      optional: wdlOf(`input { File? f = "${URL}" }`),
      declaration: wdlOf('String bucket = "gs://bucket"  File f = bucket + "/panel.txt"'),
      struct: wdlOf(`input { Array[Panel] p = [Panel { genes: "${URL}", name: "a" }] }`),
      "workflow-default": wdlOf("input { File f }", `input { File f = "${URL}" } call t { input: f }`),
      literal: wdlOf("input { Map[String, File] m }", `call t { input: m = {"a": "${URL}"} }`),
      scattered: wdlOf("input { File f }", `scatter (f in ["${URL}"]) { call t { input: f } }`),
      "among-outputs": wdlOf(
        "input { Array[File] all }",
        `call make  Array[File] all = [make.made, "${URL}"]  call t { input: all }`,
      ),
      "beside-output": wdlOf(
        "input { Panel p }",
        `call make  call t { input: p = Panel { genes: "${URL}", name: make.text } }`,
      ),
    };
    const suite = await fixtureSuite(Object.fromEntries(Object.entries(refused).map(([id, wdl]) => [id, { wdl }])));
    const { problems, exitCode } = await suite.test({ plan: true });
    expect(exitCode).toBe(2);
    expect(problems.map(({ file }) => file.split("/").at(-2))).toEqual(Object.keys(refused).sort());
    for (const it of problems)
      expect(it).toMatchObject({ code: "wdl_file_url", message: expect.stringContaining(URL), line: 4 });
  }, 60_000);

  test("is no obstacle where no task would get it, and fails the task where only a run can tell", async () => {
    const given = { data: { "p.txt": "" }, inputs: { "t.f": { $fixture: "p.txt" } } };
    const suite = await fixtureSuite({
      replaced: { wdl: wdlOf(`input { File f = "${URL}" }`), ...given },
      skipped: { wdl: wdlOf(`input { File f = "${URL}" }`, "if (false) { call t }") },
      text: { wdl: wdlOf(`input { String s = "${URL}" }`) },
      "late-input": { wdl: wdlOf("input { File f }", "call make  call t { input: f = make.text }") },
      "late-declaration": {
        wdl: wdlOf("input { String s } Array[File] f = [s]", "call make  call t { input: s = make.text }"),
      },
    });
    const result = await suite.test();
    expect(outcomes(result)).toEqual({
      ...{ replaced: "passed", skipped: "passed", text: "passed" },
      ...{ "late-input": "wdl_host_file", "late-declaration": "wdl_host_file" },
    });
    for (const { message } of result.problems) expect(message).toContain(URL);
  }, 60_000);

  test("stops the plan of an approved run, which names it without its credentials", async () => {
    const wdl = wdlOf(`input { File f = "${URL}" }`, "call t", 'docker: "shell:1"');
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", wdl]]);
    const site = workspace({ bundle, inputs: {} });
    expect((await site.plan()).problems).toMatchObject([
      { code: "wdl_file_url", message: expect.stringContaining(URL) },
    ]);
    writeFiles(site.cwd, { "inputs.json": { "t.f": "https://me:pw@example.invalid/p.txt?token=1" } });
    expect((await site.plan()).problems).toMatchObject([
      { code: "input_not_local", message: expect.stringContaining('"https://example.invalid/p.txt"') },
    ]);
    writeFiles(site.cwd, { "inputs.json": { "t.f": "data/a.txt" } });
    expect((await site.plan()).problems).toEqual([]);
  }, 60_000);
});
