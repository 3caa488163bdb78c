import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { problem } from "../../core/codes.ts";
import { writeNew } from "../../core/files.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { requireEmptyFolder } from "../../core/tree.ts";

/** Lists the files of the last build, so that the next takes away exactly those. */
const LISTING = ".benchlock-center";
const OWN_FILE = /^(?:[a-z]+\/)?[\w@.-]+\.(?:html|css|js)$/;

/** The site's folder must be empty or an earlier site, and must not become part of what it describes. */
export function requireSiteFolder(out: string, described: readonly string[]): void {
  const place = canonicalPath(out);
  if (described.some((folder) => isWithin(canonicalPath(folder), place)))
    fail(
      problem("usage", "The site would lie inside the store, the runs root or an evidence folder.", {
        file: out,
        hint: "Write it elsewhere.",
      }),
    );
  if (!existsSync(join(out, LISTING))) requireEmptyFolder(out);
}

/** The files that the last build wrote there. */
export function siteFiles(out: string): string[] {
  const listing = join(out, LISTING);
  const listed = existsSync(listing) ? readFileSync(listing, "utf8").split(/\r?\n/) : [];
  return listed.filter((path) => OWN_FILE.test(path));
}

/** Replaces an earlier site's pages, once all the new ones are written. Other files, such as a CNAME, stay. */
export function writeSite(out: string, pages: ReadonlyMap<string, string>): void {
  const outdated = siteFiles(out).filter((path) => !pages.has(path));
  // Without `.nojekyll`, GitHub Pages would run the pages through Jekyll.
  const files = new Map([
    [LISTING, [...pages.keys()].map((path) => `${path}\n`).join("")],
    [".nojekyll", ""],
    ...pages,
  ]);
  mkdirSync(out, { recursive: true });
  const draft = mkdtempSync(join(out, ".draft-"));
  try {
    for (const [path, text] of files) writeNew(join(draft, path), text);
    for (const path of outdated) rmSync(join(out, path), { force: true });
    for (const folder of new Set([...files.keys()].map(dirname))) mkdirSync(join(out, folder), { recursive: true });
    for (const path of files.keys()) renameSync(join(draft, path), join(out, path));
  } finally {
    rmSync(draft, { recursive: true });
  }
}
