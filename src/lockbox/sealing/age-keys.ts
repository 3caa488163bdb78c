import { statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { Decrypter, Encrypter } from "age-encryption";
import { readPart } from "../../core/files.ts";
import { KiB } from "../../core/limits.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { readKeyText } from "../../core/secrets.ts";
import { problem } from "../codes.ts";
import type { AgeHeader } from "./age-files.ts";
import { NONCE_BYTES, SEALED_CHUNK_BYTES, TAG_BYTES } from "./age-payload.ts";

/** Room for a hundred post-quantum recipients. */
const MAX_HEADER_BYTES = 256 * KiB;
const SECRET_KEY = "AGE-SECRET-KEY-";

/** Never repeats a recipient, since the commonest mistake is to give the secret key. */
export function recipientProblems(recipients: readonly string[]): Problem[] {
  return recipients.flatMap((recipient, index) => {
    try {
      new Encrypter().addRecipient(recipient);
      return [];
    } catch {
      const hint = "Give the `age1…` text that `age-keygen -y KEY_FILE` prints.";
      return [problem("recipient_invalid", `Recipient number ${index + 1} is not an age public key.`, { hint })];
    }
  });
}

/** The secret keys in a file that `age-keygen` wrote, or in its text. */
export function readIdentities(given: string): string[] {
  const identities = readKeyText(given, SECRET_KEY, "identity").match(/AGE-SECRET-KEY-[0-9A-Z-]+/g) ?? [];
  const hint = "Give the file that `age-keygen` wrote. Passphrases, SSH keys and plugins are not supported.";
  const refusal = problem("identity_invalid", "The identity holds no usable age secret key.", { hint });
  try {
    decrypterFor(identities);
  } catch {
    // The library's error quotes the key.
    fail(refusal);
  }
  return identities.length > 0 ? identities : fail(refusal);
}

/** A header with a new file key. Use it for one file only. */
export async function newHeader(recipients: readonly string[]): Promise<AgeHeader> {
  const encrypter = new Encrypter();
  for (const recipient of recipients) encrypter.addRecipient(recipient);
  let fileKey = new Uint8Array();
  // A recipient that adds no stanza is how the library's public interface shows the file key.
  encrypter.addRecipient({
    wrapFileKey(key) {
      fileKey = Uint8Array.from(key);
      return [];
    },
  });
  // For anything but a stream the library loads Node's `fetch`, whose WebAssembly does not start under `ulimit -v`.
  const empty = await encrypter.encrypt(new Blob([]).stream());
  return { bytes: headerOf(await buffer(empty)), fileKey };
}

/** Unwraps a sealed file's key and checks its header. It decrypts none of the content. */
export async function unlockHeader(identities: readonly string[], path: string): Promise<AgeHeader> {
  const bytes = readHeader(path);
  try {
    return { bytes, fileKey: await decrypterFor(identities).decryptHeader(bytes) };
  } catch (error) {
    const hint = "Use the secret key of one of the plan's recipients.";
    return fail(problem("identity_wrong", "The identity does not open this sealed file.", { file: path, hint }), error);
  }
}

/** The format pads nothing, so this takes no key. */
export function plaintextSize(path: string): number {
  const payload = statSync(path).size - readHeader(path).length - NONCE_BYTES;
  return payload - Math.ceil(payload / SEALED_CHUNK_BYTES) * TAG_BYTES;
}

const readHeader = (path: string) => headerOf(readPart(path, "start", MAX_HEADER_BYTES).part);

function decrypterFor(identities: readonly string[]): Decrypter {
  const decrypter = new Decrypter();
  for (const identity of identities) decrypter.addIdentity(identity);
  return decrypter;
}

/** A header ends with its `--- MAC` line. */
function headerOf(file: Uint8Array): Uint8Array {
  const bytes = Buffer.from(file);
  return Uint8Array.from(bytes.subarray(0, bytes.indexOf("\n", bytes.indexOf("\n--- ") + 1) + 1));
}
