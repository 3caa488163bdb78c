import { constants, lstatSync, readdirSync, type Stats } from "node:fs";
import { mayAccess } from "../../core/files.ts";
import type { Task } from "../../core/pool.ts";
import { COMPARISON_MANIFEST } from "../../evidence/names.ts";
import { OUTCOMES_ENDING } from "../run/layout.ts";

interface SearchRequest {
  folders: string[];
  /** Hidden already. The run's own folders are among them, and change during the search. */
  skipped: Set<string>;
  /** Of the files whose copies are looked for. */
  sizes: Set<number>;
  /** Of the files whose other names are looked for, as `inodeOf` gives them. */
  inodes: Set<string>;
}

interface Found {
  /** Files that only a hash can clear. */
  suspects: string[];
  /** Hard links, `.git` folders, earlier results, and whatever cannot be read and so cannot be vouched for. */
  hidden: string[];
}

export const inodeOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** It opens no file, so its time follows the number of entries and not their size. */
export const folderSearchTask: Task<SearchRequest, Found> = {
  name: "folder-search",
  run({ folders, skipped, sizes, inodes }) {
    const found: Found = { suspects: [], hidden: [] };
    const pending = [...folders];
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      const stats = skipped.has(path) ? undefined : lstatSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        const names = mayAccess(path, constants.R_OK | constants.X_OK) && !path.endsWith("/.git") && readdirSync(path);
        if (!names || holdsResults(names)) found.hidden.push(path);
        else for (const name of names) pending.push(`${path}/${name}`);
      } else if (stats?.isFile()) {
        if (stats.nlink > 1 && inodes.has(inodeOf(stats))) found.hidden.push(path);
        else if (sizes.has(stats.size)) found[mayAccess(path) ? "suspects" : "hidden"].push(path);
      }
    }
    return found;
  },
};

/** These name the truth's variants: evidence, the outcomes of a run that was killed before its manifest, and a report. */
function holdsResults(names: readonly string[]): boolean {
  const isReport = names.includes("report.html") && names.includes("summary.md");
  return isReport || names.some((name) => name === COMPARISON_MANIFEST || name.endsWith(OUTCOMES_ENDING));
}
