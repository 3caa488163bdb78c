import { statSync } from "node:fs";
import type { PinnedInputs } from "../../comparison/inputs/pinned-inputs.ts";
import type { ResolvedPlan, Sample } from "../../comparison/plan/resolve.ts";
import type { Workspace } from "../../comparison/run/run.ts";
import { MiB } from "../../core/limits.ts";
import { requireFreeSpace } from "../../core/tree.ts";
import { pagedFile } from "../../formats/pages.ts";
import { truthHashes } from "../sealing/terms.ts";
import type { Unlocked } from "./unlock.ts";

/** The smallest archive, with manifests, plans and logs. */
const BASE_BYTES = 2 * MiB;

interface Opened {
  /** The truth's side, which is still sealed. */
  truthFiles: readonly Unlocked[];
  /** These are decrypted already. */
  callsetFiles: readonly Unlocked[];
}

/** Stops unless the private folder and `out` have room for all that follows an opening. */
export function requireRoom(
  { plan, work }: Workspace,
  pinned: PinnedInputs,
  { truthFiles, callsetFiles }: Opened,
  out: string,
): void {
  const truthOf = (sample: Sample) => truthFiles.filter(({ expected }) => truthHashes(sample.plan).includes(expected));
  const tables =
    sum(
      plan.samples.flatMap((sample) => sample.comparators.flatMap(() => truthOf(sample))),
      tableBytes,
    ) + sum(callsetFiles, tableBytes);
  // The tables lie in the private folder twice, loose and packed. Padding may double the archive that goes to `out`.
  const inside = sum(truthFiles, sizeOf) + unpackedReferenceBytes(plan, pinned) + 2 * tables + BASE_BYTES;
  const outside = 2 * tables + BASE_BYTES;
  const oneDisk = statSync(work).dev === statSync(out).dev;
  const hint = "Free some space, or put TMPDIR and --out on a larger disk. No opening was spent.";
  requireFreeSpace(out, outside + (oneDisk ? inside : 0), hint);
  requireFreeSpace(work, inside, hint);
}

const sizeOf = ({ from }: Unlocked) => statSync(from).size;
const sum = (files: readonly Unlocked[], bytes: (file: Unlocked) => number) =>
  files.reduce((total, file) => total + bytes(file), 0);

/** About what an evaluation writes for a VCF. A line for each variant is less than its text, and more than its gzip. */
function tableBytes(file: Unlocked): number {
  return sizeOf(file) * (/\.b?gz$/.test(file.to) ? 2 : 1);
}

/** The built-in evaluator unpacks a reference that cannot be read from the middle. Line ends add a fiftieth. */
function unpackedReferenceBytes(plan: ResolvedPlan, pinned: PinnedInputs): number {
  if (!plan.builtin || pagedFile(pinned.input(plan.reference).real)) return 0;
  return Math.ceil(1.02 * Object.values(plan.value.reference_contigs).reduce((total, length) => total + length, 0));
}
