import * as z from "zod";
import { updateDraft } from "../../authoring/drafts/drafts.ts";
import { digestSchema } from "../../core/schemas.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { actedBlocks, actedSchema, draftAction, missionOption } from "./action.ts";
import { changeFrom, contentOptions, draftArgument, openStore, storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Store a draft's next revision, only if the expected one is still the newest",
  positional: ["draft_id"],
  input: z
    .strictObject({
      draft_id: draftArgument,
      expect_revision: described(z.int().positive(), "N", "The revision that the change starts from."),
      expect_digest: described(digestSchema, "DIGEST", "That revision's content digest."),
      ...contentOptions,
      remove: described(z.array(pathSchema).default([]), "PATH", "Files to take out."),
      mission: missionOption,
      ...storeOptions,
    })
    .refine(
      ({ from, files, remove, entrypoint, no_quant_check }) =>
        from || entrypoint || no_quant_check || remove.length + Object.keys(files).length > 0,
      "Name a change: a folder, files to replace or remove, or an entrypoint.",
    ),
  output: actedSchema,
  async run(input, host) {
    const store = openStore(input, host);
    const expected = { draft_id: input.draft_id, revision: input.expect_revision, content_digest: input.expect_digest };
    const change = { ...(await changeFrom(input)), remove: input.remove };
    const { output } = await draftAction({ store, host }, "update", input, () => ({
      draft: updateDraft(store, expected, change, input.mission),
    }));
    return output;
  },
  view: (draft) => ({
    outcome: "pass",
    title: `Stored revision ${draft.revision} of ${draft.name}`,
    blocks: actedBlocks(draft),
  }),
});
