import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Digest } from "../../core/digest.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { MiB } from "../../core/limits.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { freeBytes, requireFreeSpace, withNewFolder } from "../../core/tree.ts";
import { withSandbox } from "../../execution/sandbox.ts";
import { isolationSchema } from "../../isolation/spec.ts";
import { ancestorProblems, onlyOwnerWrites } from "../private-root.ts";
import { problem } from "./codes.ts";
import type { Survey } from "./plan.ts";

/** Free space that must be left once the inputs are copied. */
const RESERVE_BYTES = 512 * MiB;

export const executableSchema = z.object({ owner: z.int(), mode: z.string(), device: z.string(), inode: z.string() });

/** What a plan does not bind, since the run may be on another runner. The run checks each again for itself. */
export const machineSchema = z.object({
  ready: z.boolean().describe("Whether the plan could run on this machine now."),
  free_bytes: z.int(),
  needed_bytes: z.int(),
  python: executableSchema.extend({ path: z.string() }),
  isolation: isolationSchema.nullable().describe("The engine, and the probes that it passed."),
});

export type Machine = z.output<typeof machineSchema>;

export function pythonFacts({ runner }: Survey): z.output<typeof executableSchema> {
  const { uid, mode, dev, ino } = statSync(runner.python, { bigint: true });
  return { owner: Number(uid), mode: (mode & 0o7777n).toString(8), device: String(dev), inode: String(ino) };
}

/** Returns warnings. Hosted runners let everyone write to their tool folders, so only `strict` refuses that. */
export function requireFitMachine(found: Survey): Problem[] {
  const python = realpathSync(found.runner.python);
  const stats = statSync(python);
  const foreign = ![0, process.getuid?.()].includes(stats.uid) || !onlyOwnerWrites(stats);
  const [above] = ancestorProblems(python, "interpreter");
  const details = { file: above?.file ?? python, hint: "Install miniwdl where only you and root may write." };
  const doubt = problem("executable_unprotected", "Another user could replace miniwdl's Python.", details);
  const doubts = foreign || above ? [doubt] : [];
  if (found.request.profile === "strict") failIfAny(doubts);
  const hint = "Prune old runs, or put `runs_root` on a larger disk.";
  requireFreeSpace(found.root.path, found.inputBytes + RESERVE_BYTES, hint);
  return doubts;
}

/** Tries the machine as a run would. What it lacks is a warning, since the plan may be meant for another. */
export async function inspectMachine(host: Host, found: Survey) {
  const lacks: Problem[] = [];
  const note = (error: unknown) => void lacks.push(...problemsOf(error));
  const proven = await withNewFolder(join(found.root.path, ".probe-"), (workFolder) =>
    withSandbox(host, { ...sandboxRequestOf(found, found.bundle.digest), workFolder }, async ({ proof, capacity }) => ({
      isolation: await proof(),
      capacity,
    })),
  ).catch(note);
  const doubts = await Promise.resolve(found).then(requireFitMachine).catch(note);
  host.signal.throwIfAborted();
  const machine: Machine = {
    ready: lacks.length === 0,
    free_bytes: freeBytes(found.root.path),
    needed_bytes: found.inputBytes + RESERVE_BYTES,
    python: { path: found.runner.python, ...pythonFacts(found) },
    isolation: proven?.isolation ?? null,
  };
  return { machine, capacity: proven?.capacity, warnings: [...lacks, ...(doubts ?? [])] };
}

/** What `wdl plan` tries, and `wdl run` opens. */
export function sandboxRequestOf({ request, images, settings }: Survey, planDigest: Digest) {
  const { isolation, profile, executor } = request;
  const slurmSettings = () => settings.slurm;
  return { isolation, profile, executor, slurmSettings, planDigest, images: Object.values(images.map) };
}
