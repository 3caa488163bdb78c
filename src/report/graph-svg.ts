import type { Graph, GraphNode } from "../wdl/source/graph/schema.ts";
import { COLOURS, drawingOf, INK, labelOf } from "./graph-drawing.ts";
import { ARROWHEAD, type Box, FONT_SIZES, type Layout, layOut, type Point } from "./graph-layout.ts";
import { escapeMarkup } from "./markup.ts";

const LINE = "#6b7480";
const CORNERS: Partial<Record<GraphNode["kind"], number>> = { input: 21, output: 21, call: 2, task: 2 };

export interface SvgOptions {
  /** Where a node leads, such as its first line in a listing of the source. */
  link?(node: GraphNode): string | undefined;
}

/** A picture that stands alone or inside a page. It has no script, style sheet or ID, so any page policy allows it. */
export function renderSvg(graph: Graph, { link }: SvgOptions = {}): string {
  const { width, height, boxes, frames, routes } = layOut(drawingOf(graph));
  const title = `${graph.workflow ?? graph.entry}${graph.complete ? "" : " (partial: the source is broken)"}`;
  const drawn = boxes.map(({ node, box }) => {
    const href = link?.(node);
    const shape = drawNode(node, box, graph.entry);
    return href === undefined ? shape : `<a href="${escapeMarkup(href)}">${shape}</a>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    ` font-family="ui-monospace, Menlo, 'DejaVu Sans Mono', monospace" text-anchor="middle" fill="${INK}">`,
    `<title>${escapeMarkup(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="6" fill="#fff"/>`,
    ...frames.map(({ node, box }) => rectangle(node, box, 'rx="8" fill-opacity="0.35" stroke-dasharray="5 3"')),
    ...routes.map(drawArrow),
    ...drawn,
    "</svg>\n",
  ].join("\n");
}

function drawNode(node: GraphNode, box: Box, entry: string): string {
  const [title, detail] = labelOf(node).map(escapeMarkup);
  const tip = [[node.type, node.name].filter(Boolean).join(" "), node.expression, `${entry}:${node.range.line}`];
  const [x, y] = [Math.round(box.x), Math.round(box.y)];
  return [
    `<g data-kind="${node.kind}" data-line="${node.range.line}">`,
    `<title>${escapeMarkup(tip.filter(Boolean).join("\n"))}</title>`,
    rectangle(node, box, `rx="${CORNERS[node.kind] ?? 8}"`),
    `<text x="${x}" y="${y - 2}" font-size="${FONT_SIZES[0]}" font-weight="bold">${title}</text>`,
    `<text x="${x}" y="${y + 13}" font-size="${FONT_SIZES[1]}" fill="#4a525c">${detail}</text>`,
    "</g>",
  ].join("");
}

function rectangle({ kind }: GraphNode, { x, y, width, height }: Box, attributes: string): string {
  const place = `x="${Math.round(x - width / 2)}" y="${Math.round(y - height / 2)}"`;
  const size = `width="${Math.round(width)}" height="${Math.round(height)}"`;
  return `<rect ${place} ${size} fill="${COLOURS[kind].fill}" stroke="${COLOURS[kind].stroke}" ${attributes}/>`;
}

/** Leaves and enters each point level, so that an arrow reads from left to right. */
function drawArrow({ arrow, points }: Layout["routes"][number]): string {
  const at = (x: number, y: number) => `${Math.round(x)},${Math.round(y)}`;
  const [first, last] = [points[0], points.at(-1)] as [Point, Point];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const before = points[index] as Point;
    const middle = (before.x + x) / 2;
    return y === before.y ? `L${at(x, y)}` : `C${at(middle, before.y)} ${at(middle, y)} ${at(x, y)}`;
  });
  const dashes = arrow.kind === "control" ? ' stroke-dasharray="4 3"' : "";
  const line = `<path d="M${at(first.x, first.y)}${curves.join("")}" fill="none" stroke="${LINE}"${dashes}/>`;
  return `${line}<path d="M${at(last.x, last.y)}v-3.5l${ARROWHEAD},3.5 -${ARROWHEAD},3.5z" fill="${LINE}"/>`;
}
