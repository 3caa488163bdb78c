import type { Sha256 } from "../../core/digest.ts";
import { sameIdentity } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { stageFiles } from "../../files/stage.ts";
import { problem } from "./codes.ts";
import type { InputFile } from "./input-files.ts";

/** Hashes the inputs, and with a private `folder` copies them there. What was read must be what was checked. */
export async function snapshotInputs(host: Host, files: readonly InputFile[], folder?: string): Promise<Sha256[]> {
  const checked = files.map((file) => ({ ...file, checked: file.identity }));
  const read = await stageFiles(host, checked, { folder, mode: 0o444 });
  const hint = "Wait for whatever is writing it, then plan again.";
  failIfAny(
    read
      .filter(({ checked, identity }) => !sameIdentity(checked, identity))
      .map(({ input, real }) =>
        problem("input_replaced", `${input} changed between its check and its reading.`, { file: real, hint }),
      ),
  );
  return read.map(({ sha256 }) => sha256);
}
