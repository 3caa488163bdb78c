import * as z from "zod";
import { listDrafts } from "../../authoring/drafts/drafts.ts";
import { plural } from "../../core/text.ts";
import { numeric, table } from "../../report/table.ts";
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
      table("", drafts, {
        Draft: (it) => it.draft_id,
        Revision: numeric((it) => it.revision),
        Saved: (it) => it.saved_at,
        Name: (it) => it.name,
      }),
    ],
  }),
});
