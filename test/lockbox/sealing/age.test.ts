import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Decrypter, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { decryptTask, encryptTask } from "../../../src/lockbox/sealing/age-files.ts";
import { newHeader, readIdentities, recipientProblems, unlockHeader } from "../../../src/lockbox/sealing/age-keys.ts";
import { PLAIN_CHUNK_BYTES as CHUNK, SEALED_CHUNK_BYTES } from "../../../src/lockbox/sealing/age-payload.ts";
import { tempFolder } from "../../support/files.ts";
import { codesFrom, problemsFrom } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";

const identity = await generateIdentity();
const recipient = await identityToRecipient(identity);
const SIZES = [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 4 * CHUNK, 257 * CHUNK + 3];

async function encrypt(plain) {
  const folder = tempFolder({ plain });
  const to = join(folder, "sealed");
  const hashes = await encryptTask.run({ header: await newHeader([recipient]), from: join(folder, "plain"), to });
  const sealed = readFileSync(to);
  expect([hashes.plain.sha256, hashes.sealed.sha256]).toEqual([sha256(plain), sha256(sealed)]);
  return sealed;
}

async function decrypt(sealed, key = identity) {
  const folder = tempFolder({ sealed });
  const [from, to] = [join(folder, "sealed"), join(folder, "plain")];
  const written = await decryptTask.run({ header: await unlockHeader([key], from), from, to }, () => {});
  expect(written.sha256).toBe(sha256(readFileSync(to)));
  return written.sha256;
}

describeWith(["age"], "the age program", () => {
  it.each(SIZES)("reads what we write, and we read what it writes, at %i bytes", async (size) => {
    const plain = randomBytes(size);
    const cwd = tempFolder({ key: identity, plain, ours: await encrypt(plain) });
    execaSync("age", ["--encrypt", "-r", recipient, "-o", "theirs", "plain"], { cwd });
    execaSync("sh", ["-c", "age --decrypt -i key ours > opened"], { cwd });
    expect(sha256(readFileSync(join(cwd, "opened")))).toBe(sha256(plain));
    expect(await decrypt(readFileSync(join(cwd, "theirs")))).toBe(sha256(plain));
  });
});

describe("a sealed file", () => {
  it("agrees with the library's own payload code", async () => {
    const plain = randomBytes(2 * CHUNK + 5);
    const [encrypter, decrypter] = [new Encrypter(), new Decrypter()];
    encrypter.addRecipient(recipient);
    decrypter.addIdentity(identity);
    expect(sha256(await decrypter.decrypt(await encrypt(plain)))).toBe(sha256(plain));
    expect(await decrypt(await encrypter.encrypt(plain))).toBe(sha256(plain));
  });

  const LAST = -SEALED_CHUNK_BYTES;
  it.each([
    ["a flipped bit", (file) => file.with(-99, file.at(-99) ^ 1)],
    ["a cut between chunks", (file) => file.subarray(0, LAST)],
    ["a cut after the nonce", (file) => file.subarray(0, 3 * LAST)],
    ["an added byte", (file) => Buffer.concat([file, Buffer.of(0)])],
    ["a dropped chunk", (file) => Buffer.concat([file.subarray(0, 2 * LAST), file.subarray(LAST)])],
  ])("is refused after %s", async (_, damage) => {
    const sealed = await encrypt(randomBytes(3 * CHUNK));
    expect(await codesFrom(() => decrypt(sealed))).toEqual([]);
    expect(await codesFrom(() => decrypt(damage(sealed)))).toEqual(["sealed_file_damaged"]);
  });

  it("does not open with another key", async () => {
    const [sealed, other] = [await encrypt("truth"), await generateIdentity()];
    expect(await codesFrom(() => decrypt(sealed, other))).toEqual(["identity_wrong"]);
  });
});

describe("keys", () => {
  it("are read from a file as age-keygen or Notepad saves it, or from its text", () => {
    const text = `\ufeff# created: today\r\n# public key: ${recipient}\r\n${identity}\r\n`;
    expect(readIdentities(join(tempFolder({ key: text }), "key"))).toEqual([identity]);
    expect(readIdentities(text)).toEqual([identity]);
  });

  it("are never repeated in a message", async () => {
    const problems = [
      ...recipientProblems([recipient, identity]),
      ...(await problemsFrom(() => readIdentities(`${identity}X`))),
    ];
    expect(problems.map(({ code }) => code)).toEqual(["recipient_invalid", "identity_invalid"]);
    expect(JSON.stringify(problems)).not.toContain(identity.slice(-20));
  });
});
