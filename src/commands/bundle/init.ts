import { basename, join } from "node:path";
import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { facts } from "../../report/model.ts";
import { writeBundle } from "../../wdl/bundles/folder.ts";
import { bundleFromWdl } from "../../wdl/bundles/init.ts";
import { bundleIdSchema, bundleVersionSchema, idFrom } from "../../wdl/bundles/manifest.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { loadingOptions, loadingSettings } from "../wdl/options.ts";

export default defineCommand({
  summary: "Copy a WDL file and its imports into a new, pinned bundle",
  positional: ["wdl"],
  input: z.strictObject({
    wdl: described(pathSchema, "WDL", "The file that holds the workflow."),
    id: described(bundleIdSchema.optional(), "ID", "The bundle's name. Without it, the file's."),
    version: described(bundleVersionSchema.default("0.1.0"), "VERSION", "The bundle's version."),
    description: described(z.string().optional(), "TEXT", "One line for the catalog."),
    out: described(pathSchema.optional(), "DIR", "An absent or empty folder. Without it, `bundles/ID/VERSION`."),
    ...loadingOptions,
  }),
  output: z.object({ name: z.string(), digest: digestSchema, out: z.string(), files: z.array(z.string()) }),
  run(input) {
    const { wdl, id = idFrom(basename(wdl).replace(/\.wdl$/i, "")), version, description } = input;
    const bundle = bundleFromWdl(wdl, { id, version, description }, loadingSettings(input));
    const out = input.out ?? join("bundles", id, version);
    writeBundle(bundle, out);
    return { name: bundle.name, digest: bundle.digest, out, files: [...bundle.files.keys()] };
  },
  view: ({ name, digest, out, files }) => ({
    outcome: "pass",
    title: `Made ${name}`,
    blocks: [
      facts({ Folder: out, Digest: digest, Next: `benchlock wdl check ${out}` }),
      { kind: "list", title: "Files", items: files },
    ],
  }),
});
