import { closeSync, constants, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { problem } from "./codes.ts";
import { errorCode } from "./errors.ts";
import { readBounded, writeAtomic } from "./files.ts";
import { KiB, MAX_RECORD_BYTES } from "./limits.ts";
import { fail } from "./problems.ts";
import { listFolder } from "./tree.ts";

const scratch = Buffer.allocUnsafe(16 * KiB);

/** Nearly every record fits one read, which takes a third of the time of asking for its size first. */
function textOf(file: string): string {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const length = readSync(fd, scratch, 0, scratch.length, 0);
    if (length < scratch.length) return scratch.toString("utf8", 0, length);
    return readBounded(file, MAX_RECORD_BYTES, { noFollow: true }).toString();
  } finally {
    closeSync(fd);
  }
}

/** Reads a record that benchlock itself stored. */
export function readStored<Value>(file: string, schema: z.ZodType<Value>): Value {
  const text = textOf(file);
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const hint = "Restore its folder from a backup, or remove the folder by hand.";
    return fail(problem("record_corrupt", "The stored record is damaged.", { file, hint }), error);
  }
}

/** The whole records in text that was written a line at a time, by a process that may have been killed. */
export function parseLines<Value>(text: string, schema: z.ZodType<Value>): Value[] {
  return text.split("\n").flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

export function writeStored(file: string, value: object, options?: { exclusive: boolean }): void {
  const text = `${JSON.stringify(value, null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_RECORD_BYTES) fail(problem("file_too_large", "The record is too large to store."));
  writeAtomic(file, text, { mode: 0o600, ...options });
}

export interface Revision<Value> {
  revision: number;
  value: Value;
}

/**
 * One record as a folder of immutable numbered revisions. A revision appears by hard link, which is atomic and fails
 * if the name exists: that is the compare-and-swap, and no crash can leave a lock or a torn file behind.
 */
export class RecordStore<Value extends object> {
  readonly folder: string;
  readonly #schema: z.ZodType<Value>;
  readonly #guard?: () => void;

  /** `guard` is called before each write, and throws to refuse it. */
  constructor(folder: string, schema: z.ZodType<Value>, guard?: () => void) {
    this.folder = folder;
    this.#schema = schema;
    this.#guard = guard;
  }

  /** The newest revision's number; 0 when there is none. */
  head(): number {
    return listFolder(this.folder).reduce(
      (head, name) => Math.max(head, Number(/^(\d+)\.json$/.exec(name)?.[1] ?? 0)),
      0,
    );
  }

  latest(): Revision<Value> | undefined {
    const revision = this.head();
    return revision === 0 ? undefined : { revision, value: this.read(revision) };
  }

  read(revision: number): Value {
    return readStored(join(this.folder, `${revision}.json`), this.#schema);
  }

  /** Stores the revision after `expected`. False when another writer got there first. */
  swap(expected: number, value: Value): boolean {
    this.#guard?.();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeStored(join(this.folder, `${expected + 1}.json`), value, { exclusive: true });
      return true;
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  /** Applies `change` to the newest revision, again after each lost race. Returning `undefined` stores nothing. */
  update(change: (current: Value) => Value | undefined): Revision<Value> {
    for (;;) {
      const revision = this.head();
      const current = this.read(revision);
      const value = change(current);
      if (!value) return { revision, value: current };
      if (this.swap(revision, value)) return { revision: revision + 1, value };
    }
  }
}
