import * as z from "zod";
import { formatBytes } from "../../core/text.ts";
import { facts } from "../../report/model.ts";
import { numeric, table } from "../../report/table.ts";
import { catalogEntry, catalogEntrySchema } from "../../wdl/bundles/catalog.ts";
import { bundleManifestSchema, originSchema } from "../../wdl/bundles/manifest.ts";
import { resolveBundle } from "../../wdl/bundles/resolve.ts";
import { snapshotBundle } from "../../wdl/bundles/snapshot.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand } from "../define.ts";
import { configOption } from "../options.ts";
import { bundleArgument, snapshotOptions } from "./options.ts";

export default defineCommand({
  summary: "Verify a bundle, and show its digest and files",
  positional: ["bundle"],
  input: z.strictObject({
    bundle: bundleArgument,
    sources: z.boolean().default(false).describe("Also show the text of each file."),
    ...snapshotOptions,
    config: configOption,
  }),
  output: catalogEntrySchema.extend({
    manifest: bundleManifestSchema,
    installed_from: originSchema.optional(),
    sources: z.record(z.string(), z.string()).optional(),
  }),
  async run({ bundle: source, sources, from, revision, config }, host) {
    const settings = loadSettings(config);
    const bundle =
      from || revision ? await snapshotBundle(host, source, { from, revision }) : resolveBundle(host, settings, source);
    return {
      ...catalogEntry(bundle, settings),
      manifest: bundle.manifest,
      installed_from: "installedFrom" in bundle ? bundle.installedFrom : undefined,
      sources: sources
        ? Object.fromEntries([...bundle.files].map(([path, bytes]) => [path, String(bytes)]))
        : undefined,
    };
  },
  view: ({ name, digest, origin, description, tags, allowlisted, manifest, installed_from, sources = {} }) => ({
    outcome: "neutral",
    title: description ? `${name}: ${description}` : name,
    blocks: [
      facts({
        Digest: digest,
        Origin: installed_from
          ? `installed from ${installed_from.provider} ${installed_from.revision ?? "files"}`
          : origin,
        Entrypoint: manifest.entrypoint,
        Tags: tags.join(", ") || undefined,
        Licence: manifest.license,
        "May run": allowlisted ? "yes" : "no; it is not on the allowlist",
      }),
      table("", manifest.files, {
        File: (it) => it.path,
        Size: numeric((it) => formatBytes(it.size)),
        "SHA-256": (it) => it.sha256,
      }),
      ...Object.entries(sources).map(([title, text]) => ({ kind: "code", title, language: "wdl", text }) as const),
    ],
  }),
});
