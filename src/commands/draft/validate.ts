import * as z from "zod";
import { validateWith } from "../../authoring/missions/act.ts";
import { digestSchema } from "../../core/schemas.ts";
import { runnerSchema } from "../../wdl/source/bridge/identity.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand } from "../define.ts";
import { actedBlocks, actedSchema, draftAction, missionOption } from "./action.ts";
import { chosenRevision, openStore, revisionOptions, storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Parse and type-check one revision of a draft; nothing runs",
  positional: ["draft_id"],
  input: z.strictObject({ ...revisionOptions, mission: missionOption, ...storeOptions }),
  output: actedSchema.extend({
    valid: z.boolean(),
    fingerprint: digestSchema.optional().describe("Equal for the same mistakes, wherever they have moved."),
    runner: runnerSchema,
  }),
  async run(input, host) {
    const store = openStore(input, host);
    const { done, output } = await draftAction({ store, host }, "validate", input, (signal, mission) => {
      const draft = chosenRevision(store, input);
      return withMiniwdl({ ...host, signal }, (miniwdl) => validateWith(miniwdl, draft, mission));
    });
    const { problems, lint, fingerprint } = done.validation;
    return {
      ...output,
      valid: problems.length === 0,
      fingerprint,
      runner: done.runner,
      problems: [...problems, ...output.problems],
      warnings: lint,
    };
  },
  view: (draft) => ({
    outcome: draft.valid ? "pass" : "fail",
    title: `Revision ${draft.revision} of ${draft.name} is ${draft.valid ? "valid, and has not been run" : "not valid"}`,
    blocks: actedBlocks(draft),
  }),
});
