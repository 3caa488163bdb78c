import { statSync } from "node:fs";
import { basename } from "node:path";

const APPENDED = [".bai", ".crai", ".csi", ".tbi", ".idx", ".fai", ".gzi"];
const REPLACING: [RegExp, string][] = [
  [/\.bam$/, ".bai"],
  [/\.cram$/, ".crai"],
  [/\.(fa|fna|fasta)(\.b?gz)?$/, ".dict"],
];
const ENDINGS = new RegExp(`(\\.(bam|cram|fa|fna|fasta|b?gz|dict)|\\${APPENDED.join("|\\")})+$`);

/** The paths that a file's indexes would have. */
export function sidecarPaths(path: string): string[] {
  const replaced = REPLACING.flatMap(([ending, suffix]) => (ending.test(path) ? [path.replace(ending, suffix)] : []));
  return [...APPENDED.map((suffix) => path + suffix), ...replaced];
}

/** The indexes that lie beside the file at `onHost`, each spelled the way that `path` spells the file. */
export function sidecarsOf(path: string, onHost = path): string[] {
  return sidecarPaths(onHost)
    .filter((sidecar) => statSync(sidecar, { throwIfNoEntry: false })?.isFile())
    .map((sidecar) => path.slice(0, -basename(path).length) + basename(sidecar));
}

/** The indexes beside a pinned file that it does not list. */
export function unpinnedSidecars(file: { path: string; sidecars?: { path: string }[] }, onHost: string): string[] {
  const pinned = (file.sidecars ?? []).map(({ path }) => basename(path));
  return sidecarsOf(file.path, onHost).filter((path) => !pinned.includes(basename(path)));
}

/** What a file's name has in common with those of its indexes: `a` for `a.bam`, `a.bai` and `a.bam.bai`. */
export function indexedStem(name: string): string {
  return name.replace(ENDINGS, "");
}
