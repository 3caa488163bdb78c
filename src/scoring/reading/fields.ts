import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../../formats/codes.ts";
import { FormatKey, type VcfRecord } from "../../formats/vcf-record.ts";

const COMMA = 0x2c;

/** A value of each record: `QUAL`, `INFO/NAME` or `FORMAT/NAME`. */
export class Field {
  readonly name: string;
  readonly ofSample: boolean;
  /** Undefined for QUAL. */
  readonly #key?: Buffer;
  readonly #formatKey: FormatKey;

  constructor(name: string) {
    const [column, key] = name.split("/");
    this.name = name;
    this.ofSample = column === "FORMAT";
    this.#key = key === undefined ? undefined : Buffer.from(key);
    this.#formatKey = new FormatKey(key ?? "");
  }

  /** Makes this field the record's value, if it has the field. */
  find(record: VcfRecord): boolean {
    if (this.#key) return this.ofSample ? record.findFormat(this.#formatKey) : record.findInfo(this.#key);
    record.valueStart = record.altEnd + 1;
    record.valueEnd = record.filterStart - 1;
    return true;
  }

  /** NaN where the record has no number there. Of a list, the first. */
  number(record: VcfRecord): number {
    if (!this.find(record)) return Number.NaN;
    const { bytes, valueStart, valueEnd } = record;
    // Making a string of each value would take as long as reading the rest of the record.
    let digits = 0;
    let scale = 0;
    let at = valueStart;
    for (; at < valueEnd; at++) {
      const digit = bytes[at]! - 0x30;
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
        scale *= 10;
      } else if (digit === -2 && scale === 0) scale = 1;
      else break;
    }
    if (at === valueEnd) return at - valueStart > Math.sign(scale) ? digits / (scale || 1) : Number.NaN;
    if (bytes[at] === COMMA && !this.#key) refuseDecimalComma(this.name, record.value());
    const value = Number(record.value().split(",")[0] || Number.NaN);
    return Number.isFinite(value) ? value : Number.NaN;
  }
}

/** Stops at a value such as `28,57%`, which a list of numbers could be mistaken for. */
export function refuseDecimalComma(field: string, written: string): void {
  if (!/^\d+,\d+%?$/.test(written)) return;
  const hint = "Write a decimal point. Programs write a comma under some locales: run them with LC_ALL=C.";
  fail(problem("vcf_decimal_comma", `${field} is ${quote(written, 40)}, which has a decimal comma.`, { hint }));
}
