import { realpathSync } from "node:fs";
import type { PinnedInputs } from "../../comparison/inputs/pinned-inputs.ts";
import { pinAndProtect } from "../../comparison/inputs/pins.ts";
import type { Run } from "../../comparison/run/run.ts";
import { decryptFiles } from "../sealing/sealed-files.ts";
import type { Unlocked } from "./unlock.ts";

/** Decrypts files, and adds those that the plan pins to the `earlier` ones, which are protected and not read again. */
export async function pinDecrypted(
  run: Run,
  label: string,
  files: readonly Unlocked[],
  earlier: PinnedInputs,
): Promise<PinnedInputs> {
  const decrypted = await decryptFiles(run.host, label, files);
  const read = decrypted.flatMap(({ file, to: path, sha256, size, identity }) => {
    const hashed = { sha256, size, identity };
    return file ? [{ file: { ...file, source: { path } }, path, real: realpathSync(path), hashed }] : [];
  });
  const opened = read.map(({ file }) => file);
  return pinAndProtect(run, opened, earlier.withHashed(read));
}
