import type { Intervals } from "./regions.ts";

/** From this many numbers on, repeats are merged before the buffer grows, so memory follows the result. */
const COMPACT_FROM = 1 << 22;

/** Collects intervals in any order. Sorted input is merged as it arrives, and is never sorted again. */
export class IntervalBuilder {
  #edges = new Uint32Array(16);
  #length = 0;
  #sorted = true;

  add(start: number, end: number): void {
    const last = this.#length - 2;
    if (last >= 0 && start <= this.#edges[last + 1]!) {
      if (start >= this.#edges[last]!) {
        if (end > this.#edges[last + 1]!) this.#edges[last + 1] = end;
        return;
      }
      this.#sorted = false;
    }
    if (this.#length === this.#edges.length) this.#makeRoom();
    this.#edges[this.#length++] = start;
    this.#edges[this.#length++] = end;
  }

  finish(): Intervals {
    if (!this.#sorted) this.#merge();
    return this.#edges.subarray(0, this.#length);
  }

  #makeRoom(): void {
    if (!this.#sorted && this.#length >= COMPACT_FROM) this.#merge();
    if (2 * this.#length <= this.#edges.length) return;
    const larger = new Uint32Array(2 * this.#edges.length);
    larger.set(this.#edges);
    this.#edges = larger;
  }

  /** Pairs sort natively as 64-bit numbers: by end or by start, as byte order has it. The stack suits both. */
  #merge(): void {
    const edges = this.#edges;
    new BigUint64Array(edges.buffer, 0, this.#length / 2).sort();
    let top = 0;
    for (let at = 0; at < this.#length; at += 2) {
      let start = edges[at]!;
      let end = edges[at + 1]!;
      for (; top > 0 && start <= edges[top - 1]!; top -= 2) {
        start = Math.min(start, edges[top - 2]!);
        end = Math.max(end, edges[top - 1]!);
      }
      edges[top++] = start;
      edges[top++] = end;
    }
    this.#length = top;
  }
}
