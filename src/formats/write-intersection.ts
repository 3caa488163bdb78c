import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { problem as coreProblem } from "../core/codes.ts";
import { writeAtomic } from "../core/files.ts";
import { type Host, withProgress } from "../core/host.ts";
import { canonicalPath } from "../core/paths.ts";
import { fail, failIfAny, gather, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { type Bed, scanBed } from "./bed.ts";
import { emptyIntersection } from "./bed-proof.ts";
import { formatBed } from "./bed-text.ts";
import { problem } from "./codes.ts";
import { RENAME_HINT, respelling } from "./contig-names.ts";
import { intersect, type Regions } from "./regions.ts";

/** Writes the merged intersection of BED files, and returns it with what it was made from. */
export async function writeIntersection(
  host: Host,
  paths: readonly string[],
  out: string,
): Promise<{ beds: Bed[]; regions: Regions }> {
  refuseOverwriting(out, paths);
  const total = paths.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
  const beds = await withProgress(host, "Reading regions", total, (advance) =>
    gather(paths.map((path) => scanBed(host, path, advance))),
  );
  failIfAny(beds.flatMap(({ problems }) => problems));
  const regions = intersect(beds.map((bed) => bed.regions));
  if (regions.size === 0) fail(emptyIntersection(beds));
  failIfAny(beds.flatMap((bed, index) => beds.slice(0, index).flatMap((earlier) => namingProblems(bed, earlier))));
  const text = formatBed(regions);
  const target = canonicalPath(out);
  mkdirSync(dirname(target), { recursive: true });
  writeAtomic(target, out.endsWith(".gz") ? gzipSync(text) : text);
  return { beds, regions };
}

function refuseOverwriting(out: string, inputs: readonly string[]): void {
  const [target, ...sources] = [out, ...inputs].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  if (!target) return;
  const details = { file: out, hint: "Name a new file as --out." };
  if (!target.isFile()) fail(coreProblem("file_not_regular", "The output is a folder, pipe or device.", details));
  if (sources.some((source) => source?.dev === target.dev && source.ino === target.ino))
    fail(problem("output_is_input", "The output is one of the inputs, which would be lost.", details));
}

/** A contig that two files spell differently would drop out of the intersection unnoticed. */
function namingProblems(a: Bed, b: Bed): Problem[] {
  const onlyIn = (one: Bed, other: Bed) => [...one.regions.keys()].filter((name) => !other.regions.has(name));
  const [ours, theirs] = respelling(onlyIn(a, b), onlyIn(b, a)) ?? [];
  if (!ours || !theirs) return [];
  const message = `This file has ${quote(ours)} where ${quote(b.path)} has ${quote(theirs)}.`;
  return [
    problem("bed_contig_naming", message, { file: a.path, line: a.mentions.get(ours)?.firstLine, hint: RENAME_HINT }),
  ];
}
