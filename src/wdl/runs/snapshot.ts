import { chmodSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import { sameIdentity } from "../../core/files.ts";
import { hashFiles } from "../../core/hash-files.ts";
import type { Hashed } from "../../core/hashing.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { problem } from "./codes.ts";
import type { InputFile } from "./input-files.ts";

export function hashInputs(host: Host, files: readonly InputFile[]): Promise<Sha256[]> {
  return readOnce(host, "Hashing inputs", files, () => undefined);
}

/** Copies the inputs under a private `folder`, and returns the hashes of the very bytes that were written. */
export async function snapshotInputs(host: Host, files: readonly InputFile[], folder: string): Promise<Sha256[]> {
  const copyOf = ({ staged }: InputFile) => join(folder, staged);
  for (const path of new Set(files.map((file) => dirname(copyOf(file))))) {
    mkdirSync(path);
    // Tasks may run as another user. The private folder above keeps everyone else out, whatever the umask.
    chmodSync(path, 0o755);
  }
  const hashes = await readOnce(host, "Snapshotting inputs", files, copyOf);
  for (const file of files) chmodSync(copyOf(file), 0o444);
  return hashes;
}

/** The reader stops at the length that it found and notices growth; here, what it opened must be what was checked. */
async function readOnce(
  host: Host,
  label: string,
  files: readonly InputFile[],
  copyOf: (file: InputFile) => string | undefined,
): Promise<Sha256[]> {
  const requests = files.map((file) => ({ path: file.real, noFollow: true, copyTo: copyOf(file) }));
  const read = await hashFiles(host, label, requests);
  failIfAny(
    files
      .filter(({ identity }, index) => !sameIdentity(identity, (read[index] as Hashed).identity))
      .map(({ input, real }) =>
        problem("input_replaced", `${input} changed between its check and its reading.`, {
          file: real,
          hint: "Wait for whatever is writing it, then plan again.",
        }),
      ),
  );
  return read.map(({ sha256 }) => sha256);
}
