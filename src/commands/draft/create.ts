import * as z from "zod";
import { createDraft } from "../../authoring/drafts/drafts.ts";
import { defineCommand } from "../define.ts";
import { actedBlocks, actedSchema, draftAction, missionOption } from "./action.ts";
import { changeFrom, contentOptions, nameOption, openStore, storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Store WDL files, valid or not, as the first revision of a new draft",
  input: z.strictObject({ ...contentOptions, name: nameOption, mission: missionOption, ...storeOptions }),
  output: actedSchema,
  async run(input, host) {
    const store = openStore(input, host);
    const change = await changeFrom(input);
    const { output } = await draftAction({ store, host }, "create", input, () => ({
      draft: createDraft(store, change, input),
    }));
    return output;
  },
  view: (draft) => ({ outcome: "pass", title: `Created the draft ${draft.name}`, blocks: actedBlocks(draft) }),
});
