import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSource } from "../../../src/wdl/source/describe.ts";
import { bindInputs, mapPaths, readInputs } from "../../../src/wdl/source/inputs.ts";
import { memorySource } from "../../../src/wdl/source/source.ts";
import { call } from "../../support/commands.ts";
import { tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { sharedMiniwdl } from "../../support/wdl.ts";

const WORKFLOW = `version 1.1
struct Sample { String name  Pair[File, File] reads  File? index }
workflow w {
  input { Array[Sample] samples  Int depth = 1  Map[File, File]? labels }
  call t
}
task t { command <<< >>> }`;

const inputsFile = (inputs) => join(tempFolder({ "inputs.json": inputs }), "inputs.json");

describeWith(["miniwdl"], "inputs", () => {
  const miniwdl = sharedMiniwdl();

  async function bind(inputs) {
    const document = readInputs(inputsFile(inputs));
    const source = memorySource([["w.wdl", WORKFLOW]], "w.wdl");
    return bindInputs(document, await describeSource(miniwdl, source, { inputs: document.value }));
  }

  test("are taken with or without the workflow's name, and comments are skipped", async () => {
    const { bound, problems } = await bind({ "## note": "x", depth: 3, "w.samples": [] });
    expect(problems).toEqual([]);
    expect(bound.map(({ name }) => name).sort()).toEqual(["depth", "samples"]);
  });

  test("have every mistake reported at once, each at its line", async () => {
    const { problems } = await bind({ "w.dept": 1, depth: "deep", "w.depth": 2, "w.t.runtime.docker": "other" });
    expect(problems.map(({ code, line }) => [code, line])).toEqual([
      ["input_unknown", 2],
      ["input_wrong_type", 3],
      ["input_repeated", 4],
      ["input_unknown", 5],
      ["input_required", 1],
    ]);
  });

  test("cannot meet a required input with null", async () => {
    expect((await bind({ samples: null })).problems).toMatchObject([{ code: "input_wrong_type" }]);
  });

  test("have their files found at any depth, and nothing else", async () => {
    const samples = [{ name: "a", reads: { Left: "b", right: "c" }, index: null }];
    const { bound } = await bind({ samples, labels: { d: "e" } });
    const mapped = bound.map(({ name, shape, value }) => [name, mapPaths(shape, value, (path) => `/${path}`)]);
    expect(Object.fromEntries(mapped)).toEqual({
      samples: [{ name: "a", reads: { Left: "/b", right: "/c" }, index: null }],
      labels: { "/d": "/e" },
    });
  });

  test.each([
    [{ "fastq_qc.reads": ["/no/such/file.fq"] }, []],
    [{ "fastq_qc.reads": [] }, ["input_wrong_type"]],
  ])("preflight of %j opens no file, and is never ready to run", async (inputs, codes) => {
    const result = await call("wdl preflight", { bundle: "fastq-qc@1.2.0", inputs: inputsFile(inputs) });
    expect([result.codes, result.json.execution_ready]).toEqual([codes, false]);
  });
});
