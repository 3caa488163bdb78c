import { hashTask } from "../../core/hashing.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { lfsProblems } from "../../files/lfs.ts";
import { scanBed } from "../../formats/bed.ts";
import { scanFasta } from "../../formats/fasta.ts";
import { problem } from "../codes.ts";
import type { PlanFile } from "../plan/files.ts";
import type { PlanDocument } from "../plan/read.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { Workspace } from "../run/run.ts";
import { locateFile } from "./locate.ts";
import type { PinnedInputs, ReadFile, Scan } from "./pinned-inputs.ts";

/** Reads each file once, on all cores, hashing and parsing the same bytes. */
export async function readFiles(
  { host, plan, locations }: Workspace,
  files: readonly PlanFile[],
): Promise<{ files: Map<string, ReadFile>; problems: Problem[] }> {
  const located = files.map((file) => locateFile(plan, locations, file));
  const found = located.filter((it) => "real" in it);
  // A file that has two names is parsed if either asks for it.
  const unique = new Map([...found, ...found.filter(({ file }) => file.format)].map((it) => [it.real, it]));
  const total = [...unique.values()].reduce((sum, { size }) => sum + size, 0);
  const scans = new Map<string, Promise<Scan>>();
  const read = await withProgress(host, "Checking inputs", total, (advance) =>
    gather(
      found.map(async ({ file, path, real, size }) => {
        const scanning = scans.get(real) ?? scan(host, real, size, unique.get(real)?.file.format, advance);
        scans.set(real, scanning);
        return [file.id, { ...(await scanning), path, real }] as const;
      }),
    ),
  );
  return { files: new Map(read), problems: located.filter((it) => "code" in it) };
}

async function scan(
  host: Host,
  path: string,
  bytes: number,
  format: PlanFile["format"],
  advance: (bytes: number) => void,
): Promise<Scan> {
  if (format === "fasta") return scanFasta(host, path, advance);
  if (format === "strata") return (await import("./strata-table.ts")).scanStrataTable(path);
  if (format !== "bed") return { hashed: await host.pool.run(hashTask, { path }, { bytes, advance }), problems: [] };
  const bed = await scanBed(host, path, advance);
  return { hashed: bed.hashed, problems: bed.problems, bed };
}

/** How each file that was read differs from its pin. */
export function pinProblems(plan: PlanDocument, files: readonly PlanFile[], pinned: PinnedInputs): Problem[] {
  return files.flatMap((file) => {
    const read = pinned.files.get(file.id);
    if (!read || isSlot(file.source)) return [];
    const place = plan.locate([...file.at, "sha256"]);
    const name = `${file.label}${file.kind === "sidecar" ? "" : ` (${quote(file.source.path)})`}`;
    const pointer = lfsProblems(name, read.real, read.hashed.size, place);
    if (pointer.length > 0) return pointer;
    if (read.hashed.sha256 === file.sha256) return [];
    const message = `${name} has the hash ${read.hashed.sha256}, and the plan pins ${file.sha256}.`;
    const hint = "Restore the file or, if the change is meant, run `benchlock pin --update PLAN`.";
    return [problem("hash_mismatch", message, { ...place, hint })];
  });
}

/** The parse problems of files that are the pinned ones. A wrong file's would only distract. */
export function requireParsed({ files }: PinnedInputs): void {
  failIfAny([...new Set([...files.values()].flatMap(({ problems }) => problems))]);
}
