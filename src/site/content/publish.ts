import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { problem } from "../../core/codes.ts";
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

/** Replaces an earlier site's pages. Other files, such as a CNAME, stay. */
export function writeSite(out: string, files: ReadonlyMap<string, string>): void {
  for (const path of siteFiles(out)) rmSync(join(out, path), { force: true });
  for (const folder of new Set([...files.keys()].map(dirname))) mkdirSync(join(out, folder), { recursive: true });
  writeFileSync(join(out, LISTING), [...files.keys()].map((path) => `${path}\n`).join(""));
  // GitHub Pages would otherwise run the pages through Jekyll.
  writeFileSync(join(out, ".nojekyll"), "");
  for (const [path, text] of files) writeFileSync(join(out, path), text);
}
