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
  const opened = (await decryptFiles(run.host, label, files)).flatMap(({ file, to, sha256, size, identity }) =>
    file
      ? [
          {
            file: { ...file, source: { path: to } },
            path: to,
            real: realpathSync(to),
            hashed: { sha256, size, identity },
          },
        ]
      : [],
  );
  return pinAndProtect(
    run,
    opened.map(({ file }) => file),
    earlier.withHashed(opened),
  );
}
