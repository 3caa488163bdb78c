import type { Intervals } from "../../formats/regions.ts";
import { orderByPosition } from "../reading/order.ts";
import { CELLS } from "./cells.ts";

/** Up to this many records are counted faster one by one. */
const SHORT_RUN = 6;

/** The records of one side that count, to be counted again in each stratification that they overlap. */
export class Stratifier {
  #count = 0;
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  readonly #cells: Uint8Array;

  constructor(room: number) {
    this.#starts = new Int32Array(room);
    this.#ends = new Int32Array(room);
    this.#cells = new Uint8Array(room);
  }

  add(start: number, end: number, cell: number): void {
    this.#starts[this.#count] = start;
    this.#ends[this.#count] = end;
    this.#cells[this.#count++] = cell;
  }

  /** Takes time for each interval, and next to none for the records inside it or between two. */
  countInto(table: Float64Array, strata: readonly Intervals[]): void {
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
    for (const [stratum, intervals] of strata.entries()) {
      const found = new Int32Array(CELLS);
      for (let edge = 0, at = 0; edge < intervals.length && at < count; edge += 2) {
        const from = intervals[edge]!;
        const to = intervals[edge + 1]!;
        for (at = firstAbove(furthest, at, from); at < count && starts[at]! <= from; at++)
          if (ends[at]! > from) found[cells[at]!]!++;
        const past = firstAbove(starts, at, to - 1);
        if (past - at > SHORT_RUN) totals.addRun(found, at, past);
        else for (; at < past; at++) found[cells[at]!]!++;
        at = past;
      }
      for (let cell = 0; cell < CELLS; cell++) table[stratum * CELLS + cell]! += found[cell]!;
    }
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
