import { mkdirSync } from "node:fs";
import { dirname, extname } from "node:path";
import * as z from "zod";
import { problem } from "../../core/codes.ts";
import { formatDocument } from "../../core/document.ts";
import { writeAtomic } from "../../core/files.ts";
import { fail } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { renderMermaid } from "../../report/graph-mermaid.ts";
import { facts, type Report } from "../../report/model.ts";
import { type Graph, graphSchema } from "../../wdl/source/graph/schema.ts";
import { described } from "../define.ts";
import { pathSchema } from "../options.ts";

const FORMATS: Record<string, "json" | "svg"> = { ".json": "json", ".svg": "svg" };

/** Loaded on demand, since only SVG needs the layout library. */
async function draw(graph: Graph, format: "json" | "mermaid" | "svg"): Promise<string> {
  if (format === "svg") return (await import("../../report/graph-svg.ts")).renderSvg(graph);
  return format === "mermaid" ? renderMermaid(graph) : formatDocument(graph);
}

export const drawingOptions = {
  format: z
    .enum(["json", "mermaid", "svg"])
    .optional()
    .describe("Print the graph alone, in this form. With `out`, the default follows the file's ending."),
  out: described(pathSchema.optional(), "FILE", "Write the graph to this file."),
};

export const drawnSchema = graphSchema.extend({
  drawing: z.string().optional().describe("The graph in the format that was asked for."),
});

type Drawn = z.output<typeof drawnSchema>;

/** Adds the drawing that was asked for to a graph, or writes it to `out`. */
export async function deliver(
  graph: Graph,
  { format: asked, out }: { format?: "json" | "mermaid" | "svg"; out?: string },
): Promise<Drawn> {
  if (out && /\.wdl$/i.test(out)) fail(problem("usage", "The graph would replace a WDL file.", { file: out }));
  const format = asked ?? (out ? (FORMATS[extname(out).toLowerCase()] ?? "mermaid") : undefined);
  const drawing = format && (await draw(graph, format));
  if (!out || !drawing) return { ...graph, drawing };
  mkdirSync(dirname(out), { recursive: true });
  writeAtomic(out, drawing);
  return graph;
}

export function graphView(graph: Drawn, { out }: { out?: string }): Report {
  return {
    outcome: graph.complete ? "pass" : "fail",
    title: `${graph.workflow ?? graph.entry}: ${plural(graph.nodes.length, "node")}${graph.complete ? "" : ", from a broken source"}`,
    blocks: [
      facts({ Edges: graph.edges.length, Digest: graph.digest, "Written to": out }),
      ...(out ? [] : [{ kind: "code", language: "mermaid", text: renderMermaid(graph) } as const]),
    ],
    plain: graph.drawing,
  };
}
