import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { example } from "../../support/docs.ts";
import { NEEDS } from "../../support/engines.ts";
import { readText, writeFiles } from "../../support/files.ts";
import { workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

const SLOW = { timeout: 120_000 };
const URL = "gs://lab-references/panel.vcf";
const OTHER = "https://example.invalid/other.txt?raw=1";
const COPIES = { "references/panel.vcf": "panel\n", "elsewhere/x": "index\n", other: "other\n", gone: "gone\n" };
const copy = (path) => ({ path, sha256: sha256(COPIES[path]) });
const FILES = {
  ...JSON.parse(example("docs/wdl-tests.md", "json", URL)).files,
  [`${URL}.idx`]: copy("elsewhere/x"),
  [OTHER]: copy("other"),
  "s3://bucket/unused": { ...copy("gone"), path: "absent" },
};

const wdlOf = (declarations, command, body = "call t", { output = "t.text", runtime = "" } = {}) => `version 1.1
task make { command <<< echo '${URL}' >>> output { String text = read_string(stdout()) } }
task t { ${declarations} command <<< ${command} >>> output { String text = read_string(stdout()) } runtime { ${runtime} } }
workflow w { ${body} output { String text = ${output} } }`;
const CAT = "cat '~{f}'";

async function mappedSuite(cases) {
  const suite = await fixtureSuite(cases);
  const configure = (files) => writeFiles(suite.root, { "benchlock.json": { files } });
  writeFiles(configure(FILES), COPIES);
  return { ...suite, configure, test: (input) => suite.test({ config: join(suite.root, "benchlock.json"), ...input }) };
}

const reading = (wdl, expected = "panel", fields = {}) => ({
  wdl,
  assertions: [{ kind: "value_equals", output: "text", expected }],
  ...fields,
});

describeWith(["miniwdl", "bwrap"], "a mapped URL in a fixture test", () => {
  test("is the local copy wherever the WDL takes it as a file, and stays text elsewhere", SLOW, async () => {
    const cases = {
      "task-default": reading(wdlOf(`input { File f = "${URL}" }`, CAT)),
      "task-declaration": reading(
        wdlOf('String at = "gs://lab-references"  File g = at + "/panel.vcf"  String f = g', CAT),
      ),
      "task-size": reading(wdlOf(`File f = "${URL}"  Int bytes = round(size(f))`, "echo ~{bytes}"), "6"),
      "workflow-default": reading(wdlOf("input { File f }", CAT, `input { File f = "${URL}" } call t { input: f }`)),
      "given-input": reading(wdlOf("input { File f }", CAT), "panel", { inputs: { "t.f": URL } }),
      "workflow-read": reading(
        wdlOf("", "true", `String at = "gs://lab-references"`, { output: 'read_string(at + "/panel.vcf")' }),
      ),
      "index-beside": reading(
        wdlOf("input { File f  File i }", "cat '~{f}.idx'", `File f = "${URL}"  call t { input: f, i = f + ".idx" }`),
        "index",
      ),
      "among-inputs": reading(
        wdlOf(`input { File a } Array[File] all = [a, "${OTHER}"]`, "cat ~{sep(' ', all)} | xargs; basename ~{all[1]}"),
        "own other\nother.txt",
        { data: { "a.txt": "own\n" }, inputs: { "t.a": { $fixture: "a.txt" } } },
      ),
      text: reading(wdlOf(`input { String s = "${URL}" }`, "echo '~{s}'"), URL),
    };
    const result = await (await mappedSuite(cases)).test();
    expect(result.problems).toEqual([]);
    expect(outcomes(result)).toEqual(Object.fromEntries(Object.keys(cases).map((id) => [id, "passed"])));
  });

  test("is given only to a case that names it, and an unmapped one is still refused", SLOW, async () => {
    const suite = await mappedSuite({
      named: reading(wdlOf(`input { File f = "${OTHER}" }`, CAT), "other"),
      late: reading(
        wdlOf(
          "input { File f }",
          CAT,
          'call make  call t { input: f = sub(make.text, "^gs.*", "https:") + "//example.invalid/other.txt?raw=1" }',
        ),
      ),
      unmapped: reading(wdlOf(`input { File f = "${URL}.tbi" }`, CAT)),
    });
    const result = await suite.test();
    expect(outcomes(result)).toEqual({ named: "passed", late: "wdl_host_file" });
    expect(result.codes).toContain("wdl_file_url");
  });

  test("is bound by the plan's digest, and its copy by its hash", SLOW, async () => {
    const suite = await mappedSuite({ only: reading(wdlOf(`input { File f = "${URL}" }`, CAT)) });
    const { plan, plan_digest: approve } = (await suite.test({ plan: true })).json;
    expect(plan.cases[0].urls).toEqual({ [URL]: sha256("panel\n") });
    suite.configure({ [URL]: FILES[URL] });
    expect((await suite.test({ approve })).codes).toEqual([]);
    suite.configure({ [URL]: copy("other") });
    expect((await suite.test({ approve })).codes).toEqual(["digest_not_approved"]);
    writeFiles(suite.root, { other: "edited\n" });
    expect((await suite.test()).codes).toEqual(["mapped_file_changed"]);
    rmSync(join(suite.root, "other"));
    expect((await suite.test({ plan: true })).codes).toEqual(["mapped_file_missing"]);
  });
});

describeWith(["miniwdl", NEEDS.docker], "a mapped URL in an approved run", () => {
  test("reaches the task as the copy that was approved", SLOW, async () => {
    const wdl = wdlOf(`input { File f = "${URL}"  File g }`, "cat '~{f}' '~{g}' >&2", "call t", {
      runtime: 'docker: "shell:1"',
    });
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", wdl]]);
    const site = workspace({ bundle, inputs: { "t.g": OTHER }, files: COPIES, settings: { files: FILES } });
    const { plan, plan_digest } = (await site.plan()).json;
    expect(plan.urls).toEqual({ [URL]: sha256("panel\n"), [OTHER]: sha256("other\n") });
    site.configure({ files: { ...FILES, [URL]: copy("other") } });
    expect((await site.run(plan_digest)).problems).toMatchObject([
      { code: "digest_not_approved", message: expect.stringContaining(URL) },
    ]);
    site.configure();
    const { codes, json } = await site.run(plan_digest);
    expect(codes).toEqual([]);
    expect(readText(json.out, "tasks/t/stderr.txt")).toBe("panel\nother\n");
    writeFiles(site.cwd, { "references/panel.vcf": "edited\n" });
    expect((await site.run(plan_digest)).codes).toEqual(["mapped_file_changed"]);
  });
});
