import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatDocument } from "../../core/document.ts";
import { readBounded, writeNew } from "../../core/files.ts";
import { canonicalPath, parentsOf } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { removeTree, requireEmptyFolder } from "../../core/tree.ts";
import { type Bundle, parseManifest, verifyBundle } from "./bundle.ts";
import { problem } from "./codes.ts";
import { BUNDLE_MANIFEST, MAX_BUNDLE_FILE_BYTES } from "./manifest.ts";

export function isBundleFolder(folder: string): boolean {
  return existsSync(join(folder, BUNDLE_MANIFEST));
}

/** Reads and verifies the bundle in a folder. Files that its manifest does not list are no part of it. */
export function readBundle(folder: string): Bundle {
  const manifest = isBundleFolder(folder) ? readBundleFile(folder, BUNDLE_MANIFEST) : undefined;
  if (!manifest) {
    const hint = "Name a bundle's folder or its `id@version`. `benchlock bundle init` makes a bundle from a WDL file.";
    fail(problem("bundle_not_found", `There is no ${BUNDLE_MANIFEST} here.`, { file: folder, hint }));
  }
  return verifyBundle(parseManifest(manifest, folder), folder, (path) => readBundleFile(folder, path));
}

/** A file of a bundle, reached through no link; undefined when it is absent. */
export function readBundleFile(folder: string, path: string): Buffer | undefined {
  for (const part of [...parentsOf(path), path]) {
    const stats = lstatSync(join(folder, part), { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isSymbolicLink()) continue;
    const details = { file: join(folder, part), hint: "Put a copy in its place." };
    fail(problem("bundle_symlink", `${quote(part)} is a symbolic link, and a bundle may hold none.`, details));
  }
  return readBounded(join(folder, path), MAX_BUNDLE_FILE_BYTES, { noFollow: true });
}

/** Writes a bundle to an absent or empty folder, whole or not at all. `extra` files go beside the manifest. */
export function writeBundle(bundle: Bundle, folder: string, extra: Record<string, string> = {}): void {
  requireEmptyFolder(folder);
  const target = canonicalPath(folder);
  const staging = join(dirname(target), `.${randomUUID()}.tmp`);
  mkdirSync(staging, { recursive: true });
  try {
    for (const [path, content] of [...bundle.files, ...Object.entries(extra)]) writeNew(join(staging, path), content);
    writeNew(join(staging, BUNDLE_MANIFEST), formatDocument(bundle.manifest));
    renameSync(staging, target);
  } finally {
    removeTree(staging);
  }
}
