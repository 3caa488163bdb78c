import { readFileSync, realpathSync, statSync } from "node:fs";
import stringify from "json-stringify-pretty-compact";
import type * as z from "zod";
import { problem } from "./codes.ts";
import { decodeText, type OpenOptions, readBounded, writeAtomic } from "./files.ts";
import { type JsonPath, type ParsedJson, parseJson } from "./json.ts";
import { refuseDeepRecord } from "./json-depth.ts";
import { MAX_DOCUMENT_BYTES } from "./limits.ts";
import { fail, failIfAny, type Problem } from "./problems.ts";
import { checkSchema } from "./schema-problems.ts";
import { formatBytes } from "./text.ts";

/** A user's JSON file, read strictly. */
export interface Document<Value> {
  file: string;
  text: string;
  value: Value;
  /** The value as written, before the schema's defaults. */
  written: unknown;
  locate: ParsedJson["locate"];
}

export interface DocumentOptions<Value> extends OpenOptions {
  maxBytes?: number;
  /** Lets pins be absent or malformed, for the commands that fill them in. The value is then the one as written. */
  unpinned?: boolean;
  /**
   * Rules beyond the schema. They run on the value as written even when the schema found mistakes, so that every
   * problem is reported at once; `sound` tells which parts have the promised types.
   */
  rules?(written: Value, locate: ParsedJson["locate"], sound: (...path: JsonPath) => boolean): Problem[];
}

export function readDocument<Value>(
  file: string,
  schema: z.ZodType<Value>,
  options: DocumentOptions<Value> = {},
): Document<Value> {
  const bytes = readBounded(file, options.maxBytes ?? MAX_DOCUMENT_BYTES, options);
  return parseDocument(decodeText(bytes, file), file, schema, options);
}

export function parseDocument<Value>(
  text: string,
  file: string,
  schema: z.ZodType<Value>,
  { rules, unpinned }: DocumentOptions<Value> = {},
): Document<Value> {
  const json = parseJson(text, file);
  const { value, problems, misshapen } = checkSchema(json, schema, unpinned);
  const sound = (...path: JsonPath) =>
    !misshapen.some((bad) => bad.slice(0, path.length).every((key, index) => key === path[index]));
  const isObject = !misshapen.some((bad) => bad.length === 0);
  const broken = isObject && rules ? rules(json.value as Value, json.locate, sound) : [];
  failIfAny([...json.problems, ...problems, ...broken].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
  return { file, text, value: value as Value, written: json.value, locate: json.locate };
}

/** JSON for people to read and review: indented, with short lists and objects on one line. */
export function formatDocument(value: unknown, indent = "  "): string {
  return `${stringify(value, { indent, maxLength: 120 })}\n`;
}

/**
 * A record that benchlock wrote, and that may be tens of megabytes. The strict reader is twenty times slower, and is
 * left to say what is wrong with one.
 */
export function parseRecord<Value>(text: string, file: string, schema: z.ZodType<Value>): Value {
  refuseDeepRecord(text, { file });
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return parseDocument(text, file, schema).value;
  }
}

/** A line for each field of a record, or for each item of one that is a list. */
export function formatRecord(record: object): string {
  const format = (value: unknown) =>
    Array.isArray(value) && value.length > 0
      ? `[\n    ${value.map((item) => JSON.stringify(item)).join(",\n    ")}\n  ]`
      : JSON.stringify(value);
  const fields = Object.entries(record).filter(([, value]) => value !== undefined);
  return `{\n${fields.map(([name, value]) => `  ${JSON.stringify(name)}: ${format(value)}`).join(",\n")}\n}\n`;
}

/** Replaces a document's value, and keeps its indentation, line ends and mode. */
export function rewriteDocument({ file, text }: Pick<Document<unknown>, "file" | "text">, value: unknown): void {
  // Hashing real inputs takes minutes, in which the author may have saved the file again.
  if (decodeText(readFileSync(file), file) !== text)
    fail(
      problem("file_changed", "The file was edited meanwhile, so it is left as it is.", { file, hint: "Run again." }),
    );
  const formatted = formatDocument(value, /^[ \t]+(?=")/m.exec(text)?.[0]);
  const target = realpathSync(file);
  const ended = text.includes("\r\n") ? formatted.replaceAll("\n", "\r\n") : formatted;
  writeAtomic(target, readableAgain(ended, file), { mode: statSync(target).mode });
}

/** The text of a document that is about to be written, unless it would be too large to read. */
export function readableAgain(text: string, file: string): string {
  const size = Buffer.byteLength(text);
  if (size <= MAX_DOCUMENT_BYTES) return text;
  const message = `The file would grow to ${formatBytes(size)}; the limit is ${formatBytes(MAX_DOCUMENT_BYTES)}.`;
  return fail(problem("file_too_large", message, { file, hint: "Nothing was written. Split what it describes." }));
}
