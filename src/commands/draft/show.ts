import * as z from "zod";
import { entriesOf, noSuchFile } from "../../authoring/drafts/content.ts";
import { failIfAny } from "../../core/problems.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import {
  chosenRevision,
  draftFacts,
  draftSchema,
  openStore,
  revisionOptions,
  storeOptions,
  summaryOf,
} from "./options.ts";

export default defineCommand({
  summary: "Show one revision of a draft",
  positional: ["draft_id"],
  input: z.strictObject({
    ...revisionOptions,
    sources: z.boolean().default(false).describe("Also show the text of each file."),
    file: described(z.array(pathSchema).default([]), "PATH", "Also show the text of these files."),
    ...storeOptions,
  }),
  output: draftSchema.extend({ sources: z.record(z.string(), z.string()).optional() }),
  run(input, host) {
    const draft = chosenRevision(openStore(input, host), input);
    const shown = new Map(entriesOf(draft.content).filter(([path]) => input.sources || input.file.includes(path)));
    failIfAny(input.file.filter((path) => !shown.has(path)).map(noSuchFile));
    return { ...summaryOf(draft), sources: shown.size > 0 ? Object.fromEntries(shown) : undefined };
  },
  view: ({ sources = {}, ...draft }) => ({
    outcome: "neutral",
    title: `${draft.name}, saved ${draft.saved_at}`,
    blocks: [
      ...draftFacts(draft),
      ...Object.entries(sources).map(([title, text]) => ({ kind: "code", title, language: "wdl", text }) as const),
    ],
  }),
});
