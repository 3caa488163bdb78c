import { statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { problem } from "../../core/codes.ts";
import { readDocument } from "../../core/document.ts";
import { decodeText } from "../../core/files.ts";
import { fail, gather } from "../../core/problems.ts";
import { isBundleFolder, readBundleFile } from "../../wdl/bundles/folder.ts";
import { BUNDLE_MANIFEST, bundleManifestSchema } from "../../wdl/bundles/manifest.ts";
import { findFiles } from "../../wdl/source/find-files.ts";
import { type Change, isWdl, metadataSchema } from "./content.ts";

/**
 * A folder as a draft's whole content: its WDL files and, where it is a bundle, the others that its manifest lists,
 * whatever their pins. Data and secrets that lie beside them stay out, since agents and the site can read a draft.
 */
export async function readFolder(folder: string): Promise<Change> {
  if (!statSync(folder).isDirectory())
    fail(problem("usage", "This is a file.", { file: folder, hint: "Name the folder that holds it." }));
  const manifest = isBundleFolder(folder)
    ? readDocument(join(folder, BUNDLE_MANIFEST), bundleManifestSchema, { unpinned: true, noFollow: true }).value
    : undefined;
  const paths = new Set([
    ...findFiles(folder, isWdl).map((file) => relative(folder, file).replaceAll(sep, "/")),
    ...(manifest?.files ?? []).map(({ path }) => path),
  ]);
  const entries = await gather(
    [...paths].map(async (path) => {
      const bytes = readBundleFile(folder, path);
      return bytes ? [[path, decodeText(bytes, join(folder, path))] as const] : [];
    }),
  );
  return {
    whole: true,
    files: Object.fromEntries(entries.flat()),
    entrypoint: manifest?.entrypoint,
    metadata: manifest && metadataSchema.parse(manifest),
  };
}
