import { statSync } from "node:fs";
import { fail, type Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";

/** A SIF whose hash was as `images pull` recorded it. */
export interface CheckedSif {
  file: string;
  sha256: string;
  /** From before it was hashed. */
  stamp: string;
  /** What Apptainer is given: the file, or the folder that it was unpacked into. */
  root: string;
  env: Record<string, string>;
}

/** Changes with any write or replacement, and is the same on every machine that mounts the file. */
export function stampOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.size} ${stats.ctimeNs}`;
}

export function requireUnchanged(image: string, sif: CheckedSif | undefined): CheckedSif {
  const stamp = sif && stampOf(sif.file);
  if (!sif || !stamp) return fail(sifMissing(image));
  return stamp === sif.stamp ? sif : fail(sifChanged(image, sif.file));
}

export function sifMissing(image: string): Problem {
  const hint =
    "Run `benchlock images pull --isolation apptainer` first. On a cluster, every node must see BENCHLOCK_SIF_DIR.";
  return problem("image_missing", `There is no SIF of the image ${image}.`, { hint });
}

export function sifChanged(image: string, file: string): Problem {
  const hint = "Run `benchlock images pull --isolation apptainer` to make it again.";
  return problem("image_changed", `The SIF of the image ${image} has changed since it was pulled.`, { file, hint });
}
