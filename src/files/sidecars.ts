import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Input } from "../comparison/plan/schema.ts";

const APPENDED = [".bai", ".crai", ".csi", ".tbi", ".idx", ".fai", ".gzi"];
const REPLACING: [RegExp, string][] = [
  [/\.bam$/, ".bai"],
  [/\.cram$/, ".crai"],
  [/\.(fa|fna|fasta)(\.b?gz)?$/, ".dict"],
];

/** The names of the indexes that lie beside a file. */
export function sidecarNames(path: string): string[] {
  const name = basename(path);
  const replaced = REPLACING.flatMap(([ending, suffix]) => (ending.test(name) ? [name.replace(ending, suffix)] : []));
  return [...APPENDED.map((suffix) => name + suffix), ...replaced].filter((candidate) =>
    statSync(join(dirname(path), candidate), { throwIfNoEntry: false })?.isFile(),
  );
}

/** The indexes beside an input that it does not list, as paths for the plan. */
export function unpinnedSidecars(input: Input, path: string): string[] {
  const pinned = (input.sidecars ?? []).map((sidecar) => basename(sidecar.path));
  const folder = input.path.slice(0, -basename(input.path).length);
  return sidecarNames(path).flatMap((name) => (pinned.includes(name) ? [] : [folder + name]));
}
