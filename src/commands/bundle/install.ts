import * as z from "zod";
import { fail } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { facts } from "../../report/model.ts";
import { catalogEntry, catalogEntrySchema } from "../../wdl/bundles/catalog.ts";
import { problem } from "../../wdl/bundles/codes.ts";
import { installBundle } from "../../wdl/bundles/install.ts";
import { snapshotBundle } from "../../wdl/bundles/snapshot.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { configOption, pathSchema } from "../options.ts";
import { snapshotOptions } from "./options.ts";

export default defineCommand({
  summary: "Copy a bundle into the store; this never allows it to run",
  positional: ["bundle"],
  input: z.strictObject({
    bundle: described(pathSchema, "BUNDLE", "The folder of a bundle or TRS snapshot; with `from`, an `id@version`."),
    ...snapshotOptions,
    expect: described(digestSchema.optional(), "DIGEST", "Install only a bundle with this digest."),
    config: configOption,
  }),
  output: catalogEntrySchema.extend({ added: z.boolean().describe("False when the catalog already held it.") }),
  async run({ bundle: source, from, revision, expect, config }, host) {
    const settings = loadSettings(config);
    const bundle = await snapshotBundle(host, source, { from, revision });
    if (expect && expect !== bundle.digest) {
      const details = { file: bundle.folder, hint: "This is not the bundle that was reviewed." };
      fail(problem("bundle_unexpected", `The bundle's digest is ${bundle.digest}, not ${expect}.`, details));
    }
    const { stored, added } = installBundle(host, settings, bundle);
    return { ...catalogEntry(stored, settings), added };
  },
  view: ({ name, digest, added, allowlisted }) => ({
    outcome: "pass",
    title: added ? `Installed ${name}` : `The catalog already holds ${name}`,
    blocks: [
      facts({
        Digest: digest,
        "May run": allowlisted ? "yes" : "no; test it, then see `benchlock bundle promote`",
      }),
    ],
  }),
});
