import { orderByPosition } from "../../reading/order.ts";
import { altLength, FIRST_LONG, lettersAt, refLength, type Spellings } from "../../reading/spellings.ts";
import { PADDED, type Variants } from "../../reading/variants.ts";

/** More overlapping neighbours than this do not change where an allele is placed. */
const MAX_NEIGHBOURS = 64;

/** What an allele does to a haplotype: it puts `letters` in place of the zero-based, half-open span. */
export interface Edit {
  start: number;
  end: number;
  letters: string;
}

/** The records of one side that have an allele that counts, each with the span that its alleles change. */
export class Sites {
  readonly variants: Variants;
  /** By record. */
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** The records, in order of those spans. */
  readonly order: Int32Array;
  /** Set where the bases that REF and ALT share are taken off the right first, which moves an indel left. */
  readonly #leftmost: Uint8Array;
  readonly #letters: string;
  /** The bases that the allele trimmed last shares with REF, at either end. */
  #before = 0;
  #after = 0;

  constructor(variants: Variants) {
    const { count, spellings } = variants;
    this.variants = variants;
    this.starts = new Int32Array(count);
    this.ends = new Int32Array(count);
    this.#leftmost = new Uint8Array(count);
    this.#letters = Buffer.from(spellings.letters.buffer, 0, spellings.letterCount).toString("latin1");
    const records = this.#asWritten();
    let overlapping = 0;
    for (let at = 0; at < records.length; at++) {
      const record = records[at]!;
      while (overlapping < at && !this.#overlap(record, records[overlapping]!)) overlapping++;
      if (variants.codes[record]! < FIRST_LONG) continue;
      if (overlapping < at || (at + 1 < records.length && this.#overlap(record, records[at + 1]!)))
        this.#place(records, at, overlapping);
      this.#narrow(record);
    }
    this.order = this.#bySpan(records);
  }

  /** One for each allele that counts. */
  edits(record: number): Edit[] {
    const { variants } = this;
    const { spellings, codes } = variants;
    const position = variants.positions[record]! - 1;
    const edits: Edit[] = [];
    for (let entry = record, end = variants.recordEnd(record); entry < end; entry++) {
      if (!variants.counts(entry)) continue;
      const code = codes[entry]!;
      if (code < FIRST_LONG) {
        edits.push({ start: position, end: position + 1, letters: String.fromCharCode(code & 0xff) });
        continue;
      }
      this.#trim(record, code);
      const refs = refLength(spellings, code);
      const alt = lettersAt(spellings, code) + refs;
      const letters = this.#letters.slice(alt + this.#before, alt + altLength(spellings, code) - this.#after);
      edits.push({ start: position + this.#before, end: position + refs - this.#after, letters });
    }
    return edits;
  }

  /** Whether some allele of the record may start at the position or after it. */
  mayEditFrom(record: number, position: number): boolean {
    return (this.variants.recordEnd(record) > record + 1 ? this.ends : this.starts)[record]! >= position;
  }

  /** The code of a record that is one SNV and nothing else, or 0. */
  snv(record: number): number {
    const { variants } = this;
    const code = variants.codes[record]!;
    return code < FIRST_LONG && variants.recordEnd(record) === record + 1 ? code : 0;
  }

  /** Gives each record the span of its REF, less the padding. */
  #asWritten(): Int32Array {
    const { variants, starts, ends } = this;
    const { positions, codes, flags, spellings } = variants;
    const records = new Int32Array(variants.count);
    let count = 0;
    for (let record = 0, end = 0; record < variants.count; record = end) {
      end = variants.recordEnd(record);
      let entry = record;
      while (entry < end && !variants.counts(entry)) entry++;
      if (entry === end) continue;
      starts[record] = positions[record]! - (flags[record]! & PADDED ? 0 : 1);
      ends[record] = positions[record]! - 1 + refLength(spellings, codes[record]!);
      // At one position, the shorter REF comes first.
      let at = count++;
      for (const floor = at - MAX_NEIGHBOURS; at > 0 && at > floor && this.#follows(records[at - 1]!, record); at--)
        records[at] = records[at - 1]!;
      records[at] = record;
    }
    return records.subarray(0, count);
  }

  #follows(a: number, b: number): boolean {
    return this.variants.positions[a] === this.variants.positions[b] && this.ends[a]! > this.ends[b]!;
  }

  #overlap(a: number, b: number): boolean {
    const { starts, ends } = this;
    return starts[a]! < starts[b]! ? starts[b]! < ends[a]! : starts[a]! < ends[b]!;
  }

  /** An indel that can lie at either end of its REF goes to the end that clears more of the records it overlaps. */
  #place(records: Int32Array, index: number, firstNeighbour: number): void {
    const { variants, starts, ends } = this;
    const record = records[index]!;
    const padding = variants.flags[record]! & PADDED ? 1 : 0;
    let before = 0;
    let after = 0;
    for (let entry = record, end = variants.recordEnd(record); entry < end; entry++) {
      if (!variants.counts(entry)) continue;
      before = Math.max(before, sharedBefore(variants.spellings, variants.codes[entry]!, 0) - padding);
      after = Math.max(after, sharedAfter(variants.spellings, variants.codes[entry]!, padding));
    }
    if (before === 0 || after === 0) return;
    let leftward = 0;
    const last = Math.min(records.length - 1, index + MAX_NEIGHBOURS);
    for (let at = Math.max(firstNeighbour, index - MAX_NEIGHBOURS); at <= last; at++) {
      const other = records[at]!;
      if (at > index && !this.#overlap(record, other)) break;
      if (at === index) continue;
      const intoStart = ends[other]! - starts[record]!;
      const intoEnd = ends[record]! - starts[other]!;
      if (intoStart > 0 && intoStart <= before) leftward--;
      if (intoEnd > 0 && intoEnd < after) leftward++;
    }
    this.#leftmost[record] = leftward >= 0 ? 1 : 0;
  }

  #narrow(record: number): void {
    const { variants } = this;
    const position = variants.positions[record]! - 1;
    const refs = refLength(variants.spellings, variants.codes[record]!);
    let start = position + refs;
    let end = position;
    for (let entry = record, stop = variants.recordEnd(record); entry < stop; entry++) {
      if (!variants.counts(entry)) continue;
      this.#trim(record, variants.codes[entry]!);
      start = Math.min(start, position + this.#before);
      end = Math.max(end, position + refs - this.#after);
    }
    this.starts[record] = start;
    this.ends[record] = end;
  }

  #trim(record: number, code: number): void {
    const { spellings, flags } = this.variants;
    if (this.#leftmost[record]) {
      this.#after = sharedAfter(spellings, code, flags[record]! & PADDED ? 1 : 0);
      this.#before = sharedBefore(spellings, code, this.#after);
    } else {
      this.#before = sharedBefore(spellings, code, 0);
      this.#after = sharedAfter(spellings, code, this.#before);
    }
  }

  #bySpan(records: Int32Array): Int32Array {
    const { starts, ends } = this;
    let at = 1;
    while (
      at < records.length &&
      (starts[records[at - 1]!]! - starts[records[at]!]! || ends[records[at - 1]!]! - ends[records[at]!]!) <= 0
    )
      at++;
    return at >= records.length ? records : sortedBy(starts, sortedBy(ends, records));
  }
}

function sortedBy(keys: Int32Array, records: Int32Array): Int32Array {
  const column = new Int32Array(records.length);
  for (let at = 0; at < records.length; at++) column[at] = keys[records[at]!]!;
  const order = orderByPosition(column, records.length);
  for (let at = 0; at < records.length; at++) column[at] = records[order[at]!]!;
  return column;
}

/** How many first letters REF and ALT share, short of the last `spared` of either. */
function sharedBefore(spellings: Spellings, code: number, spared: number): number {
  if (code < FIRST_LONG) return 0;
  const ref = lettersAt(spellings, code);
  const refs = refLength(spellings, code);
  const most = Math.min(refs, altLength(spellings, code)) - spared;
  let count = 0;
  while (count < most && spellings.letters[ref + count] === spellings.letters[ref + refs + count]) count++;
  return count;
}

/** How many last letters they share, short of the first `spared`. */
function sharedAfter(spellings: Spellings, code: number, spared: number): number {
  if (code < FIRST_LONG) return 0;
  const refs = refLength(spellings, code);
  const alts = altLength(spellings, code);
  const last = lettersAt(spellings, code) + refs - 1;
  const most = Math.min(refs, alts) - spared;
  let count = 0;
  while (count < most && spellings.letters[last - count] === spellings.letters[last + alts - count]) count++;
  return count;
}
