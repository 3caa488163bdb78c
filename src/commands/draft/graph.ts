import * as z from "zod";
import { sourceOf } from "../../authoring/drafts/content.ts";
import { exactRevision, revisionSchema } from "../../authoring/drafts/drafts.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { graphSource } from "../../wdl/source/graph/build.ts";
import { defineCommand } from "../define.ts";
import { deliver, drawingOptions, drawnSchema, graphView } from "../wdl/graph-output.ts";
import { chosenRevision, openStore, revisionOptions, storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Draw one revision of a draft, or as much of it as can be read",
  positional: ["draft_id"],
  input: z.strictObject({ ...revisionOptions, ...drawingOptions, ...storeOptions }),
  output: drawnSchema.extend(revisionSchema.shape),
  async run(input, host) {
    const draft = chosenRevision(openStore(input, host), input);
    const { graph, problems } = await withMiniwdl(host, (miniwdl) => graphSource(miniwdl, sourceOf(draft.content)));
    return { ...exactRevision(draft), ...(await deliver(graph, input)), problems };
  },
  view: graphView,
});
