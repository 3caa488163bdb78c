import type { GraphEdge, GraphNode, Range } from "./schema.ts";

/** A node as `bridge_outline.py` gives it. */
export interface Item extends Pick<GraphNode, "kind" | "name" | "type" | "callee" | "range"> {
  expression?: Range;
  /** Dotted names. */
  reads: string[];
  after?: string[];
  body?: Item[];
}

export interface Outline {
  wdl_version: string;
  workflow: { name: string; body: Item[] } | null;
  tasks: Item[];
}

interface Placed {
  item: Item;
  id: string;
  /** The sections around it, innermost first. */
  within: Placed[];
}

/** Turns an outline of `text` into nodes and edges. Names are resolved here, so that an untyped outline serves too. */
export function connect({ workflow, tasks }: Outline, text: string): { nodes: GraphNode[]; edges: GraphEdge[] } {
  const lines = text.split("\n");
  const unique = uniqueIds();
  const groups = workflow ? [placeAll(workflow.body, [], unique)] : tasks.map((task) => placeTask(task, unique));
  const edges = groups.flatMap(workflow ? workflowEdges : taskEdges);
  return {
    nodes: groups.flat().map((placed) => toNode(placed, lines)),
    edges: [...new Map(edges.map((edge) => [`${edge.kind} ${edge.from} ${edge.to}`, edge])).values()],
  };
}

function uniqueIds(): (id: string) => string {
  const counts = new Map<string, number>();
  return (id) => {
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    return count === 1 ? id : `${id}:${count}`;
  };
}

function placeAll(items: readonly Item[], within: Placed[], unique: (id: string) => string): Placed[] {
  return items.flatMap((item) => {
    const placed = { item, within, id: unique(`${item.kind}:${item.name}`) };
    return [placed, ...placeAll(item.body ?? [], [placed, ...within], unique)];
  });
}

function placeTask(task: Item, unique: (id: string) => string): Placed[] {
  const ports = (task.body ?? []).filter(({ kind }) => kind !== "declaration");
  return [
    { item: task, within: [], id: unique(`task:${task.name}`) },
    ...ports.map((item) => ({ item, within: [], id: unique(`${item.kind}:${task.name}.${item.name}`) })),
  ];
}

function taskEdges([task, ...ports]: Placed[]): GraphEdge[] {
  const { id: center } = task as Placed;
  return ports.map(({ item, id }) =>
    item.kind === "input" ? { kind: "data", from: id, to: center } : { kind: "data", from: center, to: id },
  );
}

function workflowEdges(all: Placed[]): GraphEdge[] {
  // An output may share its name with what it passes on, and then the name means the earlier of the two.
  const named = new Map(all.flatMap((it) => (it.item.body ? [] : [[it.item.name, it] as const])).reverse());
  return all.flatMap(({ item, id, within }) => {
    const origin = (dotted: string) => {
      const [name = ""] = dotted.split(".");
      return within.find((it) => it.item.kind === "scatter" && it.item.name === name) ?? named.get(name);
    };
    const from = (kind: GraphEdge["kind"], origins: (Placed | undefined)[]) =>
      origins.flatMap((it) => (it && it.id !== id ? [{ kind, from: it.id, to: id }] : []));
    return [
      ...from("containment", [within[0]]),
      ...from(item.kind === "conditional" ? "control" : "data", item.reads.map(origin)),
      ...from("control", (item.after ?? []).map(origin)),
    ];
  });
}

function toNode({ id, within, item }: Placed, lines: readonly string[]): GraphNode {
  const { kind, name, type, callee, range } = item;
  const expression = item.expression && excerpt(lines, item.expression);
  return { id, kind, name, type, callee, expression, parent: within[0]?.id, range };
}

/** Python counts columns in code points. */
function excerpt(lines: readonly string[], { line, column, end_line, end_column }: Range): string {
  const cut = lines
    .slice(line - 1, end_line)
    .map((text, index) =>
      [...text].slice(index ? 0 : column - 1, line + index === end_line ? end_column - 1 : undefined),
    );
  return cut.map((points) => points.join("").trim()).join(" ");
}
