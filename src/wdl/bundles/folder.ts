import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatDocument } from "../../core/document.ts";
import { readBounded, writeNew } from "../../core/files.ts";
import { canonicalPath, parentsOf } from "../../core/paths.ts";
import { fail, type Problem } from "../../core/problems.ts";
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
    if (stats.isSymbolicLink()) fail(linkProblem(folder, part));
  }
  return readBounded(join(folder, path), MAX_BUNDLE_FILE_BYTES, { noFollow: true });
}

export function linkProblem(folder: string, path: string): Problem {
  const details = { file: join(folder, path), hint: "Put a copy in its place." };
  return problem("bundle_symlink", `${quote(path)} is a symbolic link, and a bundle may hold none.`, details);
}

/** Writes a bundle to an absent or empty folder, whole or not at all. `extra` files go beside the manifest. */
export function writeBundle(bundle: Bundle, folder: string, extra: Record<string, string> = {}): void {
  const fill = (root: string) => {
    for (const [path, content] of [...bundle.files, ...Object.entries(extra)]) writeNew(join(root, path), content);
    writeNew(join(root, BUNDLE_MANIFEST), formatDocument(bundle.manifest));
  };
  requireEmptyFolder(folder);
  const target = canonicalPath(folder);
  // An empty folder may be someone's working folder, so it is filled and not replaced. The manifest comes last.
  if (existsSync(target)) {
    fill(target);
    return;
  }
  const staging = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    fill(staging);
    renameSync(staging, target);
  } finally {
    removeTree(staging);
  }
}
