import { chmodSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { parseDocument, readDocument, rewriteDocument } from "../../src/core/document.ts";
import { Failure } from "../../src/core/problems.ts";
import { readText, tempFolder } from "../support/files.ts";
import { codesFrom, problemsFrom } from "../support/host.ts";

const parse = (text, schema = z.unknown()) => parseDocument(text, "doc.json", schema).value;
const fileWith = (content) => join(tempFolder({ "doc.json": content }), "doc.json");

describe("strict JSON", () => {
  test.each([
    ['{"a": 1, "a": 2}', "json_duplicate_field"],
    ['{"a": 1, "\\u0061": 2}', "json_duplicate_field"],
    ['{"a": 1e999}', "json_bad_number"],
    ['{"a": 9007199254740993}', "json_bad_number"],
    ['{"a": NaN}', "json_syntax"],
    ['{"a": -Infinity}', "json_syntax"],
    ['{"a": 1,}', "json_syntax"],
    ['{"a": 1} // note', "json_syntax"],
    ['{"a": 1} {}', "json_syntax"],
    ["{“a”: 1}", "json_syntax"],
    ['{"a": "two\nlines"}', "json_syntax"],
    ["", "json_syntax"],
    ['{"a": "\\ud800"}', "json_bad_string"],
    ['{"a": "\\u0000"}', "json_bad_string"],
    ['{"__proto__": {}}', "unknown_field"],
  ])("refuses %s", async (text, code) => {
    expect(await codesFrom(() => parse(text))).toEqual([code]);
  });

  test.each([100, 200_000])("refuses %i levels of nesting", async (depth) => {
    expect(await codesFrom(() => parse("[".repeat(depth) + "]".repeat(depth)))).toEqual(["json_too_deep"]);
  });

  test("reports every problem at once, each at its line and column", async () => {
    const schema = z.strictObject({ size: z.int(), name: z.string(), kind: z.enum(["a", "b"]) });
    const problems = await problemsFrom(() =>
      parse('{\n  "size": "3",\n  "size": 4,\n  "colour": 1,\n  "kind": "c"\n}', schema),
    );
    expect(problems.map(({ code, line, column, message }) => [code, line, column, message])).toEqual([
      ["missing_field", 1, 1, "name is missing."],
      ["invalid_value", 2, 11, 'size must be a number, not "3".'],
      ["json_duplicate_field", 3, 3, 'The field "size" appears twice.'],
      ["unknown_field", 4, 3, 'The document has an unknown field, "colour".'],
      ["invalid_value", 5, 11, 'kind must be "a" or "b", not "c".'],
    ]);
  });

  test("accepts a damaged document only where JSON.parse does, and with the same value", () => {
    const damage = fc.tuple(
      fc.json({ maxDepth: 3 }),
      fc.nat(),
      fc.nat(2),
      fc.constantFrom(...'{}[]",:\\ \t\n0-e.u', ""),
    );
    fc.assert(
      fc.property(damage, ([json, at, cut, added]) => {
        const text = json.slice(0, at % json.length) + added + json.slice((at % json.length) + cut);
        let value: unknown;
        try {
          value = parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(Failure);
          return;
        }
        expect(value).toEqual(JSON.parse(text));
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

describe("a document on disk", () => {
  test("reads the same with a BOM and CRLF", () => {
    expect(readDocument(fileWith('\ufeff{\r\n  "a": "é"\r\n}\r\n'), z.unknown()).value).toEqual({ a: "é" });
  });

  test("names the cause when it is UTF-16, too large, absent, a folder or a pipe", async () => {
    const pipe = join(tempFolder(), "pipe");
    execaSync`mkfifo ${pipe}`;
    const read = (file, options) => codesFrom(() => readDocument(file, z.unknown(), options));
    expect(await read(fileWith(Buffer.from("\ufeff{}", "utf16le")))).toEqual(["text_encoding"]);
    expect(await read(fileWith("[1, 2, 3]"), { maxBytes: 4 })).toEqual(["file_too_large"]);
    expect(await read(tempFolder())).toEqual(["file_not_regular"]);
    expect(await read(pipe)).toEqual(["file_not_regular"]);
  });

  test("keeps its indentation, line ends, mode and link when it is rewritten", () => {
    const file = fileWith('{\r\n\t"a": 1\r\n}\r\n');
    chmodSync(file, 0o640);
    symlinkSync(file, `${file}.link`);
    const long = "x".repeat(130);
    rewriteDocument(readDocument(`${file}.link`, z.unknown()), { a: long });
    expect(readText(file)).toBe(`{\r\n\t"a": "${long}"\r\n}\r\n`);
    expect(statSync(file).mode & 0o777).toBe(0o640);
  });
});

test("a document that was saved again since it was read is not rewritten", async () => {
  const file = fileWith('{"a": 1}');
  const document = readDocument(file, z.unknown());
  writeFileSync(file, '{"a": 2}');
  expect(await codesFrom(() => rewriteDocument(document, { a: 3 }))).toEqual(["file_changed"]);
  expect(readText(file)).toBe('{"a": 2}');
});
