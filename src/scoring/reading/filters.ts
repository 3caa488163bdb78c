import { FormatKey, type VcfRecord } from "../../formats/vcf-record.ts";

const FT = new FormatKey("FT");
const PASSING = ["PASS", "."];

/** Judges a record's FILTER, and its sample's FT. */
export class Filters {
  /** Undefined when every record passes. */
  readonly #names?: Buffer[];
  readonly #sampleNames: Buffer[];

  constructor(names = PASSING) {
    const encode = (list: string[]) => list.map((name) => Buffer.from(name));
    this.#names = names.includes("*") ? undefined : encode(names);
    this.#sampleNames = encode([...PASSING, ...names]);
  }

  /** When the record is filtered, what filtered it becomes the record's value. */
  reject(record: VcfRecord): boolean {
    if (!this.#names) return false;
    record.valueStart = record.filterStart;
    record.valueEnd = record.filterEnd;
    if (!listsAny(record, this.#names)) return true;
    return record.findFormat(FT) && record.valueEnd > record.valueStart && !listsAny(record, this.#sampleNames);
  }
}

function listsAny(record: VcfRecord, names: readonly Buffer[]): boolean {
  for (let at = 0; at < names.length; at++)
    if (record.lists(record.valueStart, record.valueEnd, names[at]!)) return true;
  return false;
}
