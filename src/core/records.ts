import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { problem } from "./codes.ts";
import { canonicalJson } from "./digest.ts";
import { errorCode } from "./errors.ts";
import { readBounded, writeAtomic } from "./files.ts";
import { MAX_RECORD_BYTES } from "./limits.ts";
import { fail } from "./problems.ts";
import { listFolder } from "./tree.ts";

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

  constructor(folder: string, schema: z.ZodType<Value>) {
    this.folder = folder;
    this.#schema = schema;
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
    const file = join(this.folder, `${revision}.json`);
    const text = readBounded(file, MAX_RECORD_BYTES, { noFollow: true }).toString();
    try {
      return this.#schema.parse(JSON.parse(text));
    } catch (error) {
      return fail(problem("record_corrupt", "The stored record is damaged.", { file }), error);
    }
  }

  /** Stores the revision after `expected`. False when another writer got there first. */
  swap(expected: number, value: Value): boolean {
    const text = canonicalJson(value);
    if (Buffer.byteLength(text) > MAX_RECORD_BYTES)
      fail(problem("file_too_large", "The record is too large to store."));
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeAtomic(join(this.folder, `${expected + 1}.json`), text, { mode: 0o600, exclusive: true });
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
