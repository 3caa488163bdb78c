import { join } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import { sameIdentity } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { parentsOf } from "../../core/paths.ts";
import { failIfAny } from "../../core/problems.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import { openFolder, stageFiles } from "../../files/stage.ts";
import { inputsFolder } from "../engine/orchestrator.ts";
import { problem } from "./codes.ts";
import type { InputFile, LocatedInputs } from "./input-files.ts";

/** Gives a run its own copy of the inputs. No task's key has to read them again. */
export async function takeSnapshots(
  host: Host,
  { files, folders }: Pick<LocatedInputs, "files" | "folders">,
  evidence: EvidenceFolder,
): Promise<Sha256[]> {
  const folder = inputsFolder(evidence);
  for (const name of folders.flatMap((it) => [...parentsOf(it), it])) openFolder(join(folder, name));
  const hashes = await snapshotInputs(host, files, folder);
  const copies = files.map(({ staged }, index) => ({ staged, sha256: hashes[index] as Sha256 }));
  evidence.finished?.contents.rememberCopies(folder, copies);
  return hashes;
}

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
