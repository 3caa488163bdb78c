import * as z from "zod";
import { plural } from "../../core/text.ts";
import { table } from "../../report/table.ts";
import { catalogEntry, catalogEntrySchema, matches, readCatalog } from "../../wdl/bundles/catalog.ts";
import { readSnapshot } from "../../wdl/bundles/snapshot.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { configOption } from "../options.ts";
import { snapshotOptions } from "./options.ts";

export default defineCommand({
  summary: "List or search the built-in and installed bundles",
  positional: ["words"],
  input: z.strictObject({
    words: described(z.array(z.string()).default([]), "WORD...", "Show only bundles that match every word."),
    ...snapshotOptions,
    config: configOption,
  }),
  output: z.object({ bundles: z.array(catalogEntrySchema) }),
  async run({ words, from, revision, config }, host) {
    const settings = loadSettings(config);
    const { bundles, problems } =
      from || revision ? await readSnapshot(host, { folder: from ?? ".", revision }) : readCatalog(host, settings);
    return { bundles: bundles.map((it) => catalogEntry(it, settings)).filter((it) => matches(it, words)), problems };
  },
  view: ({ bundles }) => ({
    outcome: "neutral",
    title: plural(bundles.length, "bundle"),
    blocks: [
      table("", bundles, {
        Bundle: (it) => it.name,
        Origin: (it) => it.origin,
        "May run": (it) => (it.allowlisted ? "yes" : "no"),
        Description: (it) => it.description,
      }),
    ],
  }),
});
