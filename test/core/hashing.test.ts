import { randomBytes } from "node:crypto";
import { appendFileSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf, sha256 } from "../../src/core/digest.ts";
import { hashFiles } from "../../src/core/hash-files.ts";
import { HashingReader } from "../../src/core/hashing.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom, testHost } from "../support/host.ts";

test("a digest covers the canonical form of RFC 8785", () => {
  expect(digestOf({ b: [1.0, "é"], a: 1e21, c: undefined })).toBe(`sha256:${sha256('{"a":1e+21,"b":[1,"é"]}')}`);
});

test.each([0, 1, 256 * 1024, 700_001])("hashes and copies %i bytes in one pass", async (size) => {
  const bytes = randomBytes(size);
  const folder = tempFolder({ source: bytes });
  const [hashed] = await hashFiles(testHost(), "", [{ path: join(folder, "source"), copyTo: join(folder, "copy") }]);
  expect(hashed).toMatchObject({ sha256: sha256(bytes), size });
  expect(readFileSync(join(folder, "copy")).equals(bytes)).toBe(true);
});

test("refuses a file that grows while it is read", async () => {
  const path = join(tempFolder({ file: "start" }), "file");
  const reader = new HashingReader(path);
  appendFileSync(path, "more");
  expect(await codesFrom(() => reader.finish())).toEqual(["file_changed"]);
});

test("follows a link unless told not to", async () => {
  const folder = tempFolder({ file: "bytes" });
  const path = join(folder, "link");
  symlinkSync("file", path);
  expect(await hashFiles(testHost(), "", [{ path }])).toMatchObject([{ sha256: sha256("bytes") }]);
  await expect(hashFiles(testHost(), "", [{ path, noFollow: true }])).rejects.toThrow("ELOOP");
});
