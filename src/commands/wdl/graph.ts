import * as z from "zod";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { graphSource } from "../../wdl/source/graph/build.ts";
import { resolveSource } from "../../wdl/source/source.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { deliver, drawingOptions, drawnSchema, graphView } from "./graph-output.ts";
import { loadingOptions, loadingSettings } from "./options.ts";

export default defineCommand({
  summary: "Draw a workflow's inputs, calls and outputs; nothing runs",
  positional: ["source"],
  input: z.strictObject({
    source: described(pathSchema, "SOURCE", "A `.wdl` file, a bundle's folder or `id@version`."),
    ...drawingOptions,
    ...loadingOptions,
  }),
  output: drawnSchema,
  async run(input, host) {
    const source = resolveSource(host, loadingSettings(input), input.source);
    const { graph, problems } = await withMiniwdl(host, (miniwdl) => graphSource(miniwdl, source));
    return { ...(await deliver(graph, input)), problems };
  },
  view: graphView,
});
