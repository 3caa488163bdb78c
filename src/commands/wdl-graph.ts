import * as z from "zod";
import { plural } from "../core/text.ts";
import { facts } from "../report/model.ts";
import { withMiniwdl } from "../wdl/bridge/miniwdl.ts";
import { graphSource } from "../wdl/graph/build.ts";
import { graphSchema } from "../wdl/graph/schema.ts";
import { resolveSource } from "../wdl/source.ts";
import { defineCommand, described } from "./define.ts";
import { pathSchema } from "./options.ts";
import { loadingOptions, loadingSettings } from "./wdl-options.ts";

export default defineCommand({
  summary: "Draw a workflow's inputs, calls and outputs; nothing runs",
  positional: ["source"],
  input: z.strictObject({
    source: described(pathSchema, "SOURCE", "A `.wdl` file, a bundle's folder or `id@version`."),
    ...loadingOptions,
  }),
  output: graphSchema,
  async run(input, host) {
    const source = resolveSource(host, loadingSettings(input), input.source);
    const { graph, problems } = await withMiniwdl(host, (miniwdl) => graphSource(miniwdl, source));
    return { ...graph, problems };
  },
  view: (graph) => ({
    outcome: graph.complete ? "pass" : "fail",
    title: `${graph.workflow ?? graph.entry}: ${plural(graph.nodes.length, "node")}${graph.complete ? "" : ", from a broken source"}`,
    blocks: [facts({ Edges: graph.edges.length, Digest: graph.digest })],
  }),
});
