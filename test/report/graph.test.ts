import { join } from "node:path";
import { expect, test } from "vitest";
import { drawingOf } from "../../src/report/graph-drawing.ts";
import { layOut } from "../../src/report/graph-layout.ts";
import { renderMermaid } from "../../src/report/graph-mermaid.ts";
import { renderSvg } from "../../src/report/graph-svg.ts";
import { call } from "../support/commands.ts";
import { readText, tempFolder } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

const node = (kind, name, more = {}) => ({ id: name, kind, name, range: { line: 7 }, ...more });
const edge = (from, to, kind = "data") => ({ from, to, kind });
const graphOf = (nodes, edges = []) => ({ entry: "main.wdl", workflow: "w", complete: true, nodes, edges });

const nested = graphOf(
  [
    node("input", "samples", { type: "Array[File]" }),
    node("scatter", "sample", { expression: "samples" }),
    node("conditional", "deep", { expression: '"<script>" & `x`', parent: "sample" }),
    node("call", "end", { parent: "deep" }),
    node("output", "all"),
  ],
  [
    edge("samples", "sample"),
    edge("sample", "deep", "control"),
    edge("sample", "deep", "containment"),
    edge("deep", "end", "containment"),
    edge("end", "all"),
  ],
);

test("Mermaid nests sections, dots control arrows and keeps users' text as text", () => {
  const text = renderMermaid(nested);
  expect(text).toMatch(/subgraph n1s.*subgraph n2s.*\n {6}n3\["end<br>call end"\]/s);
  expect(text).toContain('"if<br>#34;#60;script#62;#34; #38; #96;x#96;"');
  expect(text.match(/n\d -\S+ n\d/g)).toEqual(["n0 --> n1", "n1 -.-> n2", "n3 --> n4"]);
});

test.each([
  [498, 500],
  [499, 1],
])("with %i inputs, Mermaid gets %i arrows, and the calls stay connected", (count, arrows) => {
  const inputs = Array.from({ length: count }, (_, index) => node("input", `i${index}`));
  const text = renderMermaid(
    graphOf(
      [node("call", "a"), node("declaration", "between"), node("call", "b"), ...inputs],
      [edge("a", "between"), edge("between", "b"), ...inputs.map(({ id }) => edge(id, "a"))],
    ),
  );
  expect(text.match(/-->/g)).toHaveLength(arrows);
  expect(text).toContain("n0 --> n1");
  expect(text.includes("Calls only")).toBe(arrows === 1);
});

test("a frame holds its section's nodes and no other", () => {
  const { boxes, frames } = layOut(drawingOf(nested));
  const holds = (outer, inner) =>
    Math.abs(outer.x - inner.x) <= (outer.width - inner.width) / 2 &&
    Math.abs(outer.y - inner.y) <= (outer.height - inner.height) / 2;
  const held = frames.map(({ box }) => boxes.filter((it) => holds(box, it.box)).map((it) => it.node.name));
  expect(held).toEqual([
    ["sample", "deep", "end"],
    ["deep", "end"],
  ]);
});

test("SVG links each node, and keeps users' text as text", () => {
  const svg = renderSvg(nested, { link: ({ range }) => `"main.wdl"#L${range.line}` });
  expect(svg.match(/<a href="&#34;main.wdl&#34;#L7">/g)).toHaveLength(5);
  expect(svg).toContain("&#60;script&#62;");
  expect(svg).not.toMatch(/<script|NaN/);
});

test("a graph of nothing is still a picture", () => {
  expect(renderSvg(graphOf([]))).toContain('viewBox="0 0 32 32"');
});

describeWith(["miniwdl"], "wdl graph", () => {
  test("writes the format that the file's name ends in", async () => {
    const out = join(tempFolder(), "docs/graph.svg");
    expect((await call("wdl graph", { source: "bam-qc@1.0.0", out })).ok).toBe(true);
    expect(readText(out)).toMatch(/^<svg.*>count_by_contig<\/text>/s);
  });

  test("prints the drawing alone", async () => {
    const { report } = await call("wdl graph", { source: "bam-qc@1.0.0", format: "mermaid" });
    expect(report.plain).toMatch(/^flowchart LR\n/);
  });
});
