import { dirname } from "node:path";
import { sha256 } from "../../core/digest.ts";
import { type Document, formatDocument, readDocument } from "../../core/document.ts";
import type { JsonPath } from "../../core/json.ts";
import { isConfinedPath } from "../../core/paths.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { sha256Schema } from "../../core/schemas.ts";
import { holdsWdl, missingProblem, parseManifest, verifyBundle } from "./bundle.ts";
import { readBundleFile } from "./folder.ts";
import { importsOf } from "./imports.ts";
import { type BundleManifest, bundleManifestSchema } from "./manifest.ts";

/** Lists the entrypoint and its imports, and fills in sizes and hashes, in memory. Returns the places that changed. */
export function pinBundle(file: string, update: boolean): { document: Document<BundleManifest>; changed: JsonPath[] } {
  const document = readDocument(file, bundleManifestSchema, { unpinned: true, noFollow: true });
  const manifest = document.value;
  const folder = dirname(file);
  const changed: JsonPath[] = [];
  const missing: Problem[] = [];
  const wanted = new Set([
    ...manifest.files.map(({ path }) => path),
    manifest.entrypoint,
    ...Object.values(manifest.imports ?? {}),
  ]);
  for (const path of wanted) {
    const bytes = isConfinedPath(path) ? readBundleFile(folder, path) : undefined;
    if (!bytes && manifest.files.some((it) => it.path === path)) missing.push(missingProblem(folder, path));
    // An import that leads nowhere is reported below, at its line.
    if (!bytes) continue;
    if (holdsWdl(path, manifest))
      for (const it of importsOf(path, String(bytes), manifest.imports)) wanted.add(it.path);
    const listed = manifest.files.findIndex((it) => it.path === path);
    const index = listed < 0 ? manifest.files.length : listed;
    const [old, pin] = [manifest.files[index], { path, size: bytes.length, sha256: sha256(bytes) }];
    const stale = old?.sha256 !== pin.sha256 && sha256Schema.safeParse(old?.sha256).success;
    if (stale ? !update : old?.sha256 === pin.sha256 && old.size === pin.size) continue;
    manifest.files[index] = pin;
    changed.push(["files", index]);
  }
  failIfAny(missing);
  const pinned = parseManifest(Buffer.from(formatDocument(manifest)), folder);
  verifyBundle(pinned, folder, (path) => readBundleFile(folder, path));
  return { document, changed };
}
