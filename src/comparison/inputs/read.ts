import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { errorCode } from "../../core/errors.ts";
import { type Hashed, hashTask } from "../../core/hashing.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { lfsProblems } from "../../files/lfs.ts";
import { type Bed, scanBed } from "../../formats/bed.ts";
import { type Fasta, scanFasta } from "../../formats/fasta.ts";
import { problem } from "../codes.ts";
import type { PlanDocument } from "../plan/read.ts";
import { isSlot } from "../plan/tool-schema.ts";
import { hostPath, type Need, type Site } from "./selection.ts";

/** One read of a file: its hash and, where it was parsed, what it holds. */
export interface Scan {
  hashed: Hashed;
  problems: Problem[];
  contigs?: Map<string, number>;
  layouts?: Fasta["layouts"];
  bed?: Bed;
}

export interface ReadFile extends Scan {
  /** As the plan names it, made absolute. */
  path: string;
  /** With links resolved, once. This is what was hashed, and what gets mounted. */
  real: string;
}

/** Files by the object that pins them in the plan. */
export type ReadFiles = Map<Need["file"], ReadFile>;

export type Format = "fasta" | "bed";

/** Reads each needed file once, on all cores, hashing and parsing the same bytes. */
export async function readNeeds(
  host: Host,
  plan: PlanDocument,
  site: Site,
  needs: readonly Need[],
  formatOf: (need: Need) => Format | undefined,
): Promise<{ files: ReadFiles; problems: Problem[] }> {
  const located = needs.map((need) => locate(plan, site, need));
  const found = located.filter((it) => "real" in it);
  const unique = new Map(found.map(({ real, size }) => [real, { size, format: undefined as Format | undefined }]));
  for (const { need, real, size } of found) if (formatOf(need)) unique.set(real, { size, format: formatOf(need) });
  const total = [...unique.values()].reduce((sum, { size }) => sum + size, 0);
  const scans = await withProgress(host, "Checking inputs", total, (advance) =>
    gather(
      [...unique].map(
        async ([real, { size, format }]) => [real, await scan(host, real, size, format, advance)] as const,
      ),
    ),
  );
  const scanned = new Map(scans);
  return {
    files: new Map(found.map(({ need, path, real }) => [need.file, { ...(scanned.get(real) as Scan), path, real }])),
    problems: located.filter((it) => "code" in it),
  };
}

async function scan(
  host: Host,
  path: string,
  bytes: number,
  format: Format | undefined,
  advance: (bytes: number) => void,
): Promise<Scan> {
  if (format === "fasta") return scanFasta(host, path, advance);
  if (format !== "bed") return { hashed: await host.pool.run(hashTask, { path }, { bytes, advance }), problems: [] };
  const bed = await scanBed(host, path, advance);
  return { hashed: bed.hashed, problems: bed.problems, bed };
}

function locate(
  plan: PlanDocument,
  site: Site,
  need: Need,
): { need: Need; path: string; real: string; size: number } | Problem {
  const path = hostPath(plan.file, site, need) as string;
  const place = plan.locate([...need.at, "path"]);
  const name = isSlot(need.file) ? `slot ${need.file.slot}` : quote(need.file.path);
  try {
    const real = realpathSync.native(path);
    const stats = statSync(real);
    if (!stats.isFile()) return problem("input_missing", `${need.label} (${name}) is not a regular file.`, place);
    accessSync(real, constants.R_OK);
    if (need.kind !== "executable" || stats.mode & 0o111) return { need, path, real, size: stats.size };
    const hint = "Run chmod +x on it. Artifacts and zip files lose that mode.";
    return problem("not_executable", `${need.label} (${name}) is not executable.`, { ...place, hint });
  } catch (error) {
    const state = errorCode(error) === "EACCES" ? "may not be read by this user" : "does not exist";
    const hint =
      "sealed" in need.file
        ? "It is sealed. Run this plan with `benchlock freeze`, then `benchlock evaluate`."
        : `benchlock looked at ${path}. \`benchlock inputs\` lists the files to stage.`;
    return problem("input_missing", `${need.label} (${name}) ${state}.`, { ...place, hint });
  }
}

/** How each file that was read differs from its pin. */
export function pinProblems(plan: PlanDocument, needs: readonly Need[], files: ReadFiles): Problem[] {
  return needs.flatMap((need) => {
    const read = files.get(need.file);
    if (!read || isSlot(need.file)) return [];
    const place = plan.locate([...need.at, "sha256"]);
    const name = `${need.label}${need.kind === "sidecar" ? "" : ` (${quote(need.file.path)})`}`;
    const pointer = lfsProblems(name, read.real, read.hashed.size, place);
    if (pointer.length > 0) return pointer;
    if (read.hashed.sha256 === need.file.sha256) return [];
    const message = `${name} has the hash ${read.hashed.sha256}, and the plan pins ${need.file.sha256}.`;
    const hint = "Restore the file or, if the change is meant, run `benchlock pin --update`.";
    return [problem("hash_mismatch", message, { ...place, hint })];
  });
}

/** The parse problems of files that are the pinned ones. A wrong file's would only distract. */
export function requireParsed(files: ReadFiles): void {
  failIfAny([...new Set([...files.values()].flatMap(({ problems }) => problems))]);
}
