import { Graph as Dagre, layout } from "@dagrejs/dagre";
import type { GraphEdge, GraphNode } from "../wdl/source/graph/schema.ts";
import { type Drawing, isSection, labelOf } from "./graph-drawing.ts";

export interface Point {
  x: number;
  y: number;
}

/** Its point is its centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  boxes: { node: GraphNode; box: Box }[];
  /** Around each scatter and conditional, outermost first. */
  frames: { node: GraphNode; box: Box }[];
  routes: { arrow: GraphEdge; points: Point[] }[];
}

export const FONT_SIZES = [13, 11] as const;
/** Monospace fonts are about this wide for their size, which saves measuring text. */
const ADVANCE = 0.61;
export const ARROWHEAD = 7;
const NODE_HEIGHT = 42;
const PADDING = 14;

/** Lays a drawing out from left to right. An arrow cannot end at a frame, so a section is also a node inside its own. */
export function layOut({ nodes, arrows }: Drawing): Layout {
  const frameOf = (id: string) => `frame of ${id}`;
  const dagre = new Dagre({ compound: true, multigraph: true });
  const size = { rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: 44, marginx: 16, marginy: 16, width: 32, height: 32 };
  dagre.setGraph(size);
  for (const node of nodes) {
    const [title, detail] = labelOf(node);
    const text = Math.max(title.length * FONT_SIZES[0], detail.length * FONT_SIZES[1]) * ADVANCE;
    dagre.setNode(node.id, { width: Math.ceil(text) + 2 * PADDING, height: NODE_HEIGHT });
    if (isSection(node)) dagre.setNode(frameOf(node.id), {}).setParent(node.id, frameOf(node.id));
    if (node.parent) dagre.setParent(isSection(node) ? frameOf(node.id) : node.id, frameOf(node.parent));
  }
  for (const { from, to, kind } of arrows) dagre.setEdge(from, to, {}, kind);
  // Never drawn: these only put a section's own node before what it holds.
  for (const { id, parent } of nodes) if (parent) dagre.setEdge(parent, id, {}, "containment");
  if (nodes.length > 0) layout(dagre);
  // Dagre ends an arrow wherever it meets a box. The middle of a side fits every shape, and shows the direction.
  const route = ({ from, to, kind }: GraphEdge): Point[] => {
    const [source, target]: [Box, Box] = [dagre.node(from), dagre.node(to)];
    const between: Point[] = dagre.edge(from, to, kind).points.slice(1, -1);
    return [
      { x: source.x + source.width / 2, y: source.y },
      ...between,
      { x: target.x - target.width / 2 - ARROWHEAD, y: target.y },
    ];
  };
  return {
    width: Math.ceil(size.width),
    height: Math.ceil(size.height),
    boxes: nodes.map((node) => ({ node, box: dagre.node(node.id) })),
    frames: nodes.filter(isSection).map((node) => ({ node, box: dagre.node(frameOf(node.id)) })),
    routes: arrows.map((arrow) => ({ arrow, points: route(arrow) })),
  };
}
