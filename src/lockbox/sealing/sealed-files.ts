import { mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import type { Hashed } from "../../core/hashing.ts";
import { type Host, withProgress } from "../../core/host.ts";
import type { Task } from "../../core/pool.ts";
import { failIfAny, gather } from "../../core/problems.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import { problem } from "../codes.ts";
import { decryptTask, encryptTask, type Transfer } from "./age-files.ts";
import { newHeader } from "./age-keys.ts";

export interface Encrypted extends Transfer {
  plain: Hashed;
  sealed: Hashed;
}

/** Encrypts files on every core. Results keep the given order. */
export async function encryptFiles<File extends Omit<Transfer, "header">>(
  host: Host,
  recipients: readonly string[],
  files: readonly File[],
): Promise<(File & Encrypted)[]> {
  const transfers = await Promise.all(files.map(async (file) => ({ ...file, header: await newHeader(recipients) })));
  return runAll(host, "Sealing", encryptTask, transfers);
}

/** Adds files to the evidence as ciphertext, which is safe to upload. `path` is where each goes. */
export async function sealInto(
  host: Host,
  evidence: EvidenceFolder,
  recipients: readonly string[],
  files: readonly { from: string; path: string }[],
): Promise<(Encrypted & { path: string })[]> {
  // They are moved into place only when all are whole, so that a cancelled run leaves no torn file in the evidence.
  const pending = files.map((file, index) => ({ ...file, to: join(evidence.work, `${index}.age`) }));
  const encrypted = await encryptFiles(host, recipients, pending);
  for (const { path, to, sealed } of encrypted) {
    renameSync(to, evidence.place(path));
    evidence.record(path, sealed, "open");
  }
  return encrypted;
}

/** Decrypts files on every core, and stops unless each has the hash that it should. */
export async function decryptFiles<File extends Transfer & { expected: Sha256 }>(
  host: Host,
  label: string,
  files: readonly File[],
): Promise<(File & Hashed)[]> {
  for (const { to } of files) mkdirSync(dirname(to), { recursive: true });
  const opened = await runAll(host, label, decryptTask, files);
  const wrong = opened.filter(({ sha256, expected }) => sha256 !== expected);
  failIfAny(
    wrong.map(({ from }) =>
      problem("sealed_file_damaged", "The file holds other bytes than the pinned ones.", { file: from }),
    ),
  );
  return opened;
}

function runAll<File extends Transfer, Output>(
  host: Host,
  label: string,
  task: Task<Transfer, Output>,
  files: readonly File[],
) {
  const sized = files.map((file) => ({ file, bytes: statSync(file.from).size }));
  const total = sized.reduce((sum, { bytes }) => sum + bytes, 0);
  return withProgress(host, label, total, (advance) =>
    gather(
      sized.map(async ({ file, bytes }) => {
        const { header, from, to } = file;
        return { ...file, ...(await host.pool.run(task, { header, from, to }, { bytes, advance })) };
      }),
    ),
  );
}
