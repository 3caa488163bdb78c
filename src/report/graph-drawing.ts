import type { Graph, GraphEdge, GraphNode } from "../wdl/source/graph/schema.ts";

/** What is drawn of a graph. Containment shows as nesting, so it needs no arrow. */
export interface Drawing {
  nodes: GraphNode[];
  arrows: GraphEdge[];
}

/** The fill and the outline of each kind of node. Shapes and words tell them apart too. */
export const COLOURS: Record<GraphNode["kind"], { fill: string; stroke: string }> = {
  input: { fill: "#e3f0fc", stroke: "#2f6fad" },
  declaration: { fill: "#f4f5f7", stroke: "#77808c" },
  call: { fill: "#fff1d0", stroke: "#a86b00" },
  task: { fill: "#fff1d0", stroke: "#a86b00" },
  scatter: { fill: "#eee6fb", stroke: "#6f47b3" },
  conditional: { fill: "#fde6ec", stroke: "#b23a5b" },
  output: { fill: "#e1f5e6", stroke: "#27793f" },
};
export const INK = "#1c2128";

const MAX_LABEL = 40;

export function isSection({ kind }: GraphNode): boolean {
  return kind === "scatter" || kind === "conditional";
}

export function drawingOf({ nodes, edges }: Graph): Drawing {
  return { nodes, arrows: edges.filter(({ kind }) => kind !== "containment") };
}

/** Only the calls and sections, with an arrow wherever one reached another through values that were left out. */
export function callsOnly({ nodes, arrows }: Drawing): Drawing {
  const kept = nodes.filter((node) => node.kind === "call" || node.kind === "task" || isSection(node));
  const ids = new Set(kept.map(({ id }) => id));
  const leaving = new Map(nodes.map(({ id }) => [id, arrows.filter(({ from }) => from === id)]));
  return {
    nodes: kept,
    arrows: kept.flatMap(({ id }) => {
      const reached = new Map(leaving.get(id)?.map(({ to, kind }) => [to, kind]));
      // A map's iterator also visits what is added on the way.
      for (const [through] of reached)
        if (!ids.has(through)) for (const { to, kind } of leaving.get(through) ?? []) reached.set(to, kind);
      return [...reached].filter(([to]) => ids.has(to)).map(([to, kind]) => ({ from: id, to, kind }));
    }),
  };
}

/** A node's name, and a line about it. */
export function labelOf({ kind, name, type, callee, expression = "" }: GraphNode): [string, string] {
  const labels: Partial<Record<GraphNode["kind"], [string, string]>> = {
    scatter: [`scatter ${name}`, `in ${expression}`],
    conditional: ["if", expression],
    call: [name, `call ${callee ?? name}`],
    task: [name, "task"],
  };
  const [title, detail] = labels[kind] ?? [name, kind === "declaration" ? (type ?? "") : `${kind} ${type ?? ""}`];
  return [shorten(title), shorten(detail)];
}

function shorten(text: string): string {
  const characters = [...text.replace(/[\s\p{C}]+/gu, " ").trim()];
  return characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join("")}…` : characters.join("");
}
