import { expect, test } from "vitest";
import { describeSource } from "../../../src/wdl/source/describe.ts";
import { memorySource } from "../../../src/wdl/source/source.ts";
import { codesFrom } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";
import { sharedMiniwdl } from "../../support/wdl.ts";

const WORKFLOW = `version 1.0
struct Sample { String name  Array[File]+ reads }
workflow main {
  input {
    Sample sample
    Map[String, String] images = {"a": "tool-a:1"}
    Array[String] tags = ["1"]
    Boolean extra = false
  }
  parameter_meta { sample: { description: "One sample." } }
  call tool as plain
  call tool as mapped { input: image = images["a"] }
  scatter (tag in tags) { call tool as tagged { input: image = "tagged:~{tag}" } }
  if (extra) {
    call tool as late { input: image = plain.said }
    call tool as read { input: image = read_string(write_lines(["x"])) }
    call bare
  }
  output { String said = plain.said }
}
task tool {
  input { String image = "default:1" }
  command {}
  output { String said = "x" }
  runtime { docker: image }
}
task bare { command {} }
`;

describeWith(["miniwdl"], "describing a workflow", () => {
  const miniwdl = sharedMiniwdl();
  const describe = (options) => describeSource(miniwdl, memorySource([["main.wdl", WORKFLOW]], "main.wdl"), options);
  const images = async (options) => (await describe(options)).images.map(({ known, image }) => (known ? image : "?"));

  test("gives its inputs and outputs with their types taken apart", async () => {
    const { inputs, outputs } = await describe();
    expect(inputs.map(({ name }) => name)).toEqual(["sample", "images", "tags", "extra", "plain.image"]);
    expect(inputs[0]).toMatchObject({
      required: true,
      description: "One sample.",
      shape: { kind: "Struct", members: { reads: { kind: "Array", nonempty: true, item: { kind: "File" } } } },
    });
    expect(outputs).toMatchObject([{ name: "said", type: "String" }]);
  });

  test("evaluates images from defaults and from the given inputs", async () => {
    expect(await images()).toEqual(["default:1", "tool-a:1", "tagged:1"]);
    const inputs = { "main.plain.image": "mine:2", images: { a: "b:2" }, tags: ["7", "8"] };
    expect(await images({ inputs })).toEqual(["mine:2", "b:2", "tagged:7", "tagged:8"]);
  });

  test("tells an image that only a run can know from a task that names none", async () => {
    expect((await images({ inputs: { extra: true } })).slice(3)).toEqual(["?", null]);
  });

  test("judges each given input, and finds the files in it", async () => {
    const { given } = await describe({ inputs: { sample: { name: "s", reads: ["a.fq"] }, extra: "yes", nope: 1 } });
    expect(given).toMatchObject([
      { name: "sample", paths: [{ path: "a.fq" }] },
      { key: "extra", error: expect.stringMatching(/Boolean/) },
      { key: "nope", error: expect.stringMatching(/unknown/) },
    ]);
  });

  test("takes one task by name", async () => {
    expect(await describe({ task: "tool" })).toMatchObject({ kind: "task", inputs: [{ default: '"default:1"' }] });
    expect(await codesFrom(() => describe({ task: "nope" }))).toEqual(["wdl_target_missing"]);
  });

  test("gives each file's path as it is written", async () => {
    const reads = ["/data/../a.fq", "./b//c.fq"];
    const { given } = await describe({ inputs: { sample: { name: "s", reads } } });
    expect(given[0].paths.map(({ path }) => path)).toEqual(reads);
  });
});
