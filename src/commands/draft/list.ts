import * as z from "zod";
import { listDrafts } from "../../authoring/drafts/drafts.ts";
import { plural } from "../../core/text.ts";
import { defineCommand } from "../define.ts";
import { draftSchema, openStore, storeOptions, summaryOf } from "./options.ts";

export default defineCommand({
  summary: "List this owner's drafts, last saved first",
  input: z.strictObject(storeOptions),
  output: z.object({ drafts: z.array(draftSchema) }),
  run(input, host) {
    const { drafts, problems } = listDrafts(openStore(input, host));
    return { drafts: drafts.map(summaryOf), problems };
  },
  view: ({ drafts }) => ({
    outcome: "neutral",
    title: plural(drafts.length, "draft"),
    blocks: [
      {
        kind: "table",
        columns: [{ label: "Draft" }, { label: "Revision", numeric: true }, { label: "Saved" }, { label: "Name" }],
        rows: drafts.map((it) => [it.draft_id, String(it.revision), it.saved_at, it.name]),
      },
    ],
  }),
});
