import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import * as z from "zod";
import { problem } from "../core/codes.ts";
import { formatDocument } from "../core/document.ts";
import { fail } from "../core/problems.ts";
import { plural } from "../core/text.ts";
import { renderMermaid } from "../report/graph-mermaid.ts";
import { facts } from "../report/model.ts";
import { withMiniwdl } from "../wdl/bridge/miniwdl.ts";
import { graphSource } from "../wdl/graph/build.ts";
import { type Graph, graphSchema } from "../wdl/graph/schema.ts";
import { resolveSource } from "../wdl/source.ts";
import { defineCommand, described } from "./define.ts";
import { pathSchema } from "./options.ts";
import { loadingOptions, loadingSettings } from "./wdl-options.ts";

const FORMATS: Record<string, "json" | "svg"> = { ".json": "json", ".svg": "svg" };

/** Loaded on demand, since only SVG needs a layout engine. */
async function draw(graph: Graph, format: "json" | "mermaid" | "svg"): Promise<string> {
  if (format === "svg") return (await import("../report/graph-svg.ts")).renderSvg(graph);
  return format === "mermaid" ? renderMermaid(graph) : formatDocument(graph);
}

export default defineCommand({
  summary: "Draw a workflow's inputs, calls and outputs; nothing runs",
  positional: ["source"],
  input: z.strictObject({
    source: described(pathSchema, "SOURCE", "A `.wdl` file, a bundle's folder or `id@version`."),
    format: z
      .enum(["json", "mermaid", "svg"])
      .optional()
      .describe("Print the graph alone, in this form. With `out`, the default follows the file's ending."),
    out: described(pathSchema.optional(), "FILE", "Write the graph to this file."),
    ...loadingOptions,
  }),
  output: graphSchema.extend({
    drawing: z.string().optional().describe("The graph in the format that was asked for."),
  }),
  async run({ out, ...input }, host) {
    if (out && /\.wdl$/i.test(out)) fail(problem("usage", "The graph would replace a WDL file.", { file: out }));
    const source = resolveSource(host, loadingSettings(input), input.source);
    const { graph, problems } = await withMiniwdl(host, (miniwdl) => graphSource(miniwdl, source));
    const format = input.format ?? (out ? (FORMATS[extname(out).toLowerCase()] ?? "mermaid") : undefined);
    const drawing = format && (await draw(graph, format));
    if (!out || !drawing) return { ...graph, drawing, problems };
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(out, drawing);
    return { ...graph, problems };
  },
  view: (graph, { out }) => ({
    outcome: graph.complete ? "pass" : "fail",
    title: `${graph.workflow ?? graph.entry}: ${plural(graph.nodes.length, "node")}${graph.complete ? "" : ", from a broken source"}`,
    blocks: [
      facts({ Edges: graph.edges.length, Digest: graph.digest, "Written to": out }),
      ...(out ? [] : [{ kind: "code", language: "mermaid", text: renderMermaid(graph) } as const]),
    ],
    plain: graph.drawing,
  }),
});
