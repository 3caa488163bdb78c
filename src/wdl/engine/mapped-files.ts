import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { distinctBy } from "../../core/groups.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { lfsProblems } from "../../files/lfs.ts";
import { stageFiles } from "../../files/stage.ts";
import { problem } from "../codes.ts";
import { type MappedFile, quoteUrl } from "../source/urls.ts";
import { stager } from "./snapshot-names.ts";

/** No case, comparator or input has a name that starts with a dot. */
const FOLDER = ".urls";

export function mappedBytes(mapped: readonly MappedFile[]): number {
  failIfAny(mapped.flatMap(absenceProblems));
  return mapped.reduce((sum, { path }) => sum + statSync(path).size, 0);
}

/** Holds the local copies of URLs to their pins. Given a folder of inputs, it keeps those very bytes there, and says where. */
export async function snapshotMapped(
  host: Host,
  mapped: readonly MappedFile[],
  folder?: string,
): Promise<Record<string, string>> {
  if (mapped.length === 0) return {};
  const distinct = distinctBy(mapped, ({ url }) => url);
  failIfAny(distinct.flatMap(absenceProblems));
  const stage = stager();
  const files = distinct.map(({ url, path, sha256: pin }) => {
    // A file keeps the name in its URL, and those of one remote folder stay neighbours.
    const [place, ...query] = url.split("?");
    const staged = join(FOLDER, stage(`${encodeURIComponent(query.join("?"))}/${place}`));
    return { url, path, pin, real: realpathSync(path), staged };
  });
  const read = await stageFiles(host, files, { folder, mode: 0o444 });
  failIfAny(
    read.flatMap(({ url, path: file, real, size, pin, sha256 }) => {
      if (sha256 === pin) return [];
      const name = `The copy of ${quoteUrl(url)}`;
      const hint = `Restore the file, or if the change is meant, pin it as ${sha256}.`;
      const [pointer] = lfsProblems(name, real, size, { file });
      return [pointer ?? problem("mapped_file_changed", `${name} differs from its pin.`, { file, hint })];
    }),
  );
  return folder ? Object.fromEntries(files.map(({ url, staged }) => [url, join(folder, staged)])) : {};
}

function absenceProblems({ url, path }: MappedFile): Problem[] {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
  const details = { file: path, hint: "Save a copy there, or correct `files` in benchlock.json." };
  return [problem("mapped_file_missing", `There is no copy of ${quoteUrl(url)}.`, details)];
}
