import * as z from "zod";
import { exactRevision, revisionSchema } from "../../authoring/drafts/drafts.ts";
import { bundleOf } from "../../authoring/drafts/export.ts";
import { digestSchema } from "../../core/schemas.ts";
import { facts } from "../../report/model.ts";
import { writeBundle } from "../../wdl/bundles/folder.ts";
import { bundleIdSchema, bundleVersionSchema } from "../../wdl/bundles/manifest.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { chosenRevision, openStore, revisionOptions, storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Write one revision of a draft as a bundle; this neither installs it nor allows it to run",
  positional: ["draft_id"],
  input: z.strictObject({
    ...revisionOptions,
    out: described(pathSchema, "DIR", "The bundle's folder. It must be absent or empty."),
    id: described(bundleIdSchema.optional(), "ID", "The bundle's ID. Without it, after the draft's name."),
    version: described(bundleVersionSchema.default("0.1.0"), "VERSION", "The bundle's version."),
    ...storeOptions,
  }),
  output: revisionSchema.extend({ bundle: z.string(), digest: digestSchema }),
  run(input, host) {
    const draft = chosenRevision(openStore(input, host), input);
    const bundle = bundleOf(draft, input);
    writeBundle(bundle, input.out);
    return { ...exactRevision(draft), bundle: bundle.name, digest: bundle.digest };
  },
  view: ({ bundle, digest, revision }, { out }) => ({
    outcome: "pass",
    title: `Exported revision ${revision} as ${bundle}`,
    blocks: [
      facts({
        Folder: out,
        Digest: digest,
        Next: "`benchlock bundle promote`, with the evidence of a test that this revision passed",
      }),
    ],
  }),
});
