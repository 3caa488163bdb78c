import type { Graph, GraphNode } from "../wdl/source/graph/schema.ts";
import { COLOURS, callsOnly, type Drawing, drawingOf, INK, isSection, labelOf } from "./graph-drawing.ts";

/** Mermaid draws nothing beyond these. */
const MAX_ARROWS = 500;
const MAX_CHARACTERS = 50_000;

const SHAPES: Record<GraphNode["kind"], [open: string, close: string]> = {
  input: ["([", "])"],
  declaration: ["(", ")"],
  call: ["[", "]"],
  task: ["[", "]"],
  scatter: ["{{", "}}"],
  conditional: ["{{", "}}"],
  output: ["([", "])"],
};

/** A flowchart. One that Mermaid would refuse is cut down to its calls, and says so. */
export function renderMermaid(graph: Graph): string {
  const whole = drawingOf(graph);
  const text = flowchart(whole);
  if (whole.arrows.length <= MAX_ARROWS && text.length <= MAX_CHARACTERS) return text;
  return `---\ntitle: Calls only, as the whole graph is too large for Mermaid\n---\n${flowchart(callsOnly(whole))}`;
}

function flowchart({ nodes, arrows }: Drawing): string {
  // Users' names could be Mermaid's keywords, such as `end`, so nodes go by number.
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const box = (node: GraphNode) => {
    const [open, close] = SHAPES[node.kind];
    const label = labelOf(node).filter(Boolean).map(escapeLabel).join("<br>");
    return `${names.get(node.id)}${open}"${label}"${close}:::${node.kind}Node`;
  };
  const body = (parent: string | undefined): string[] =>
    nodes
      .filter((node) => node.parent === parent)
      .flatMap((node) => {
        if (!isSection(node)) return [box(node)];
        const frame = `${names.get(node.id)}s`;
        const style = `style ${frame} fill:none,stroke:${COLOURS[node.kind].stroke},stroke-dasharray:4`;
        return [`subgraph ${frame}[" "]`, ...indent([box(node), ...body(node.id)]), "end", style];
      });
  const lines = [
    ...body(undefined),
    ...arrows.map(({ from, to, kind }) => `${names.get(from)} ${kind === "control" ? "-.->" : "-->"} ${names.get(to)}`),
    ...[...new Set(nodes.map(({ kind }) => kind))].map(
      (kind) => `classDef ${kind}Node fill:${COLOURS[kind].fill},stroke:${COLOURS[kind].stroke},color:${INK}`,
    ),
  ];
  return `flowchart LR\n${indent(lines).join("\n")}\n`;
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** A label is read as Markdown, as HTML and as Mermaid's own syntax. Its numeric entities are text to all three. */
function escapeLabel(text: string): string {
  return text.replace(/[^\p{L}\p{N} .,_…]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, (it) => `#${it.codePointAt(0)};`);
}
