import type { Intervals } from "../../formats/regions.ts";
import { orderByPosition } from "../reading/order.ts";
import { CELLS } from "./cells.ts";
import type { ErrorStrata } from "./error-strata.ts";

/** Up to this many records are counted faster one by one. */
const SHORT_RUN = 6;

/** The records of one side that count, to be counted again in each stratification that they overlap. */
export class Stratifier {
  #count = 0;
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  readonly #cells: Uint8Array;
  /** Of each error, its record plus 1. A match has 0. */
  readonly #errors: Int32Array;

  constructor(room: number) {
    this.#starts = new Int32Array(room);
    this.#ends = new Int32Array(room);
    this.#cells = new Uint8Array(room);
    this.#errors = new Int32Array(room);
  }

  add(start: number, end: number, cell: number): void {
    this.#starts[this.#count] = start;
    this.#ends[this.#count] = end;
    this.#cells[this.#count++] = cell;
  }

  /** Says that what was added last is an error, whose stratifications will be asked for. */
  markError(record: number): void {
    this.#errors[this.#count - 1] = record + 1;
  }

  /** Takes time for each interval and each error in it, and next to none for any other record. */
  countInto(table: Float64Array, strata: readonly Intervals[]): ErrorStrata {
    const count = this.#count;
    const order = orderByPosition(this.#starts, count);
    const [starts, ends, furthest] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
    const cells = new Uint8Array(count);
    for (let at = 0, reach = 0; at < count; at++) {
      starts[at] = this.#starts[order[at]!]!;
      ends[at] = this.#ends[order[at]!]!;
      cells[at] = this.#cells[order[at]!]!;
      furthest[at] = reach = Math.max(reach, ends[at]!);
    }
    const totals = new RunningTotals(cells);
    const errors = new ErrorBits(this.#errors, order, ends, strata.length);
    for (const [stratum, intervals] of strata.entries()) {
      const found = new Int32Array(CELLS);
      for (let edge = 0, at = 0, error = 0; edge < intervals.length && at < count; edge += 2) {
        const from = intervals[edge]!;
        const to = intervals[edge + 1]!;
        const first = firstAbove(furthest, at, from);
        for (at = first; at < count && starts[at]! <= from; at++) if (ends[at]! > from) found[cells[at]!]!++;
        const past = firstAbove(starts, at, to - 1);
        if (past - at > SHORT_RUN) totals.addRun(found, at, past);
        else for (; at < past; at++) found[cells[at]!]!++;
        at = past;
        if (past > first) error = errors.mark(stratum, error, first, past, from);
      }
      for (let cell = 0; cell < CELLS; cell++) table[stratum * CELLS + cell]! += found[cell]!;
    }
    return (record) => errors.textOf(record);
  }
}

/** A bit for each error in each stratification. As names, Genome in a Bottle's would take 2 kB a line. */
class ErrorBits {
  /** Where each error is among the sorted records. */
  readonly #places: Int32Array;
  readonly #errorOf = new Map<number, number>();
  readonly #ends: Int32Array;
  readonly #width: number;
  readonly #bits: Buffer;

  constructor(records: Int32Array, order: ArrayLike<number>, ends: Int32Array, strata: number) {
    const places: number[] = [];
    for (let at = 0; at < ends.length; at++)
      if (records[order[at]!]! > 0) this.#errorOf.set(records[order[at]!]! - 1, places.push(at) - 1);
    this.#places = Int32Array.from(places);
    this.#ends = ends;
    this.#width = Math.ceil(strata / 8);
    this.#bits = Buffer.alloc(places.length * this.#width);
  }

  /** Marks the errors among the records from `first` to `past` that end after `from`. Returns the `next` to look at. */
  mark(stratum: number, next: number, first: number, past: number, from: number): number {
    const places = this.#places;
    let error = firstAbove(places, next, first - 1);
    for (; error < places.length && places[error]! < past; error++)
      if (this.#ends[places[error]!]! > from)
        this.#bits[(error + 1) * this.#width - 1 - (stratum >> 3)]! |= 1 << (stratum & 7);
    return error;
  }

  /** A hexadecimal number, or nothing for zero. */
  textOf(record: number): string {
    const start = this.#errorOf.get(record)! * this.#width;
    const digits = this.#bits.toString("hex", start, start + this.#width).replace(/^0+/, "");
    return digits && `0x${digits}`;
  }
}

/** How many of the records before each one are in each cell. Only the few cells that occur have a column. */
class RunningTotals {
  readonly #used: Uint8Array;
  readonly #before: Int32Array;

  constructor(cells: Uint8Array) {
    const used = Uint8Array.from({ length: CELLS }, (_, cell) => cell).filter((cell) => cells.includes(cell));
    const before = new Int32Array((cells.length + 1) * used.length);
    for (let record = 0, at = 0; record < cells.length; record++)
      for (let column = 0; column < used.length; column++, at++)
        before[at + used.length] = before[at]! + +(used[column] === cells[record]);
    this.#used = used;
    this.#before = before;
  }

  addRun(found: Int32Array, first: number, past: number): void {
    const width = this.#used.length;
    for (let column = 0; column < width; column++)
      found[this.#used[column]!]! += this.#before[past * width + column]! - this.#before[first * width + column]!;
  }
}

/** The first index from `start` on whose value, in a rising list, is above `limit`. It is usually close. */
function firstAbove(values: Int32Array, start: number, limit: number): number {
  let at = start;
  let step = 1;
  for (; at + step <= values.length && values[at + step - 1]! <= limit; step *= 2) at += step;
  for (step >>= 1; step > 0; step >>= 1) if (at + step <= values.length && values[at + step - 1]! <= limit) at += step;
  return at;
}
