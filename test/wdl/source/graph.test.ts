import { expect, test } from "vitest";
import { graphSource } from "../../../src/wdl/source/graph/build.ts";
import { graphSchema } from "../../../src/wdl/source/graph/schema.ts";
import { memorySource } from "../../../src/wdl/source/source.ts";
import { benchlock } from "../../support/cli.ts";
import { tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { sharedMiniwdl } from "../../support/wdl.ts";

const WORKFLOW = `version 1.1
workflow main {
  input {
    Array[Int] numbers
    Boolean wanted = true
  }
  Int total = length(numbers)
  scatter (n in numbers) {
    if (wanted && n > 1) {
      call double { input: n = n }
    }
  }
  call double as last after double { input: n = total }
  output { Array[Int?] doubled = double.twice }
}
task double {
  input { Int n }
  command <<< >>>
  output { Int twice = 2 * n }
}
`;

const EDGES = [
  "data input:numbers declaration:total",
  "data input:numbers scatter:n",
  "containment scatter:n conditional:if",
  "control input:wanted conditional:if",
  "control scatter:n conditional:if",
  "containment conditional:if call:double",
  "data scatter:n call:double",
  "data declaration:total call:last",
  "control call:double call:last",
  "data call:double output:doubled",
];

describeWith(["miniwdl"], "the graph", () => {
  const miniwdl = sharedMiniwdl();
  const graphOf = async (text, options) =>
    (await graphSource(miniwdl, memorySource([["main.wdl", text]], "main.wdl", options))).graph;
  const edges = (graph) => graph.edges.map(({ kind, from, to }) => `${kind} ${from} ${to}`);

  test("has every kind of node and edge, with source ranges", async () => {
    const graph = graphSchema.parse(await graphOf(WORKFLOW));
    expect(edges(graph)).toEqual(EDGES);
    expect(graph.nodes.find(({ kind }) => kind === "conditional")).toMatchObject({
      expression: "wanted && n > 1",
      parent: "scatter:n",
      range: { line: 9, column: 5, end_line: 11 },
    });
  });

  test("of a file with a type error is whole in shape, and says what is wrong", async () => {
    const graph = await graphOf(WORKFLOW.replace("Int total", "File total"));
    expect(graph).toMatchObject({ complete: false, diagnostics: [{ code: "wdl_invalid", file: "main.wdl" }, {}] });
    expect(edges(graph)).toEqual(EDGES);
  });

  test("of a file with a syntax error lacks only the broken line", async () => {
    const graph = await graphOf(WORKFLOW.replace("length(numbers)", "length(numbers"));
    expect(graph).toMatchObject({ complete: false, diagnostics: [{ code: "wdl_syntax" }] });
    expect(edges(graph)).toEqual(EDGES.filter((edge) => !edge.includes("total")));
  });

  test("of a file that was cut short holds its beginning", async () => {
    const graph = await graphOf(WORKFLOW.slice(0, WORKFLOW.indexOf("input: n = n")));
    expect(edges(graph)).toEqual(EDGES.slice(0, 6));
  });

  test("of an empty file is not complete", async () => {
    expect(await graphOf("")).toMatchObject({ complete: false, diagnostics: [{ code: "wdl_empty" }] });
  });

  test("of a task library shows each task with its inputs and outputs", async () => {
    const graph = await graphOf(`version 1.1\n${WORKFLOW.slice(WORKFLOW.indexOf("task double"))}`);
    expect(edges(graph)).toEqual(["data input:double.n task:double", "data task:double output:double.twice"]);
  });

  test("of draft-2 has inputs and wildcard outputs", async () => {
    const text = `task t { Int n command {} output { Int m = n } }
      workflow w { Int x call t { input: n = x } output { t.* } }`;
    expect(edges(await graphOf(text))).toEqual(["data input:x call:t", "data call:t output:t.m"]);
  });

  test("has a digest that follows the source and not its folder", async () => {
    const { json, exitCode } = await benchlock(["wdl", "graph", `${tempFolder({ "main.wdl": WORKFLOW })}/main.wdl`]);
    expect(exitCode).toBe(0);
    expect(json.digest).toBe((await graphOf(WORKFLOW, { folder: "elsewhere" })).digest);
    expect(json.digest).not.toBe((await graphOf(WORKFLOW.replace("2 * n", "3 * n"))).digest);
  });
});
