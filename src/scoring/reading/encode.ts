import { LF, TAB } from "../../formats/line-bytes.ts";
import type { VcfRecord } from "../../formats/vcf-record.ts";
import { type Details, MAX_NOTE_FIELD } from "./details.ts";
import { Field } from "./fields.ts";
import type { Filters } from "./filters.ts";
import { areBases, BASE } from "./letters.ts";
import { type Shape, shapeAsInfo } from "./shapes.ts";
import { lettersAt, type Speller } from "./spellings.ts";

const [GT, QUAL, SAMPLE_DEPTH, DEPTH, END, SVLEN] = [
  "FORMAT/GT",
  "QUAL",
  "FORMAT/DP",
  "INFO/DP",
  "INFO/END",
  "INFO/SVLEN",
].map((name) => new Field(name)) as [Field, Field, Field, Field, Field, Field];

/** The code of REF and one ALT of bases. */
export function encodeBases(
  speller: Speller,
  { bytes, refStart, refEnd }: VcfRecord,
  start: number,
  end: number,
): number {
  if (refEnd - refStart === 1 && end - start === 1) return (BASE[bytes[refStart]!]! << 8) | BASE[bytes[start]!]!;
  let to = speller.letterCount;
  const code = speller.reserve(refEnd - refStart, end - start);
  const { letters } = speller;
  for (let at = refStart; at < refEnd; at++) letters[to++] = BASE[bytes[at]!]!;
  for (let at = start; at < end; at++) letters[to++] = BASE[bytes[at]!]!;
  return code;
}

/** The code of REF and any other ALT, which are kept as written, with the reach that INFO gives. */
export function encodeOther(speller: Speller, record: VcfRecord, start: number, end: number): number {
  const { bytes, refStart, refEnd, position } = record;
  const size = Math.abs(SVLEN.number(record)) || Math.max(0, END.number(record) - position) || 0;
  const inserts = bytes.toString("latin1", start, start + 4) === "<INS";
  const code = speller.reserve(refEnd - refStart, end - start, inserts ? 0 : size);
  speller.letters.set(bytes.subarray(refStart, refEnd), lettersAt(speller, code));
  speller.letters.set(bytes.subarray(start, end), lettersAt(speller, code) + refEnd - refStart);
  return code;
}

/** The code of a structural variant, of bases or not. */
export function encodeShaped(speller: Speller, record: VcfRecord, start: number, end: number, shape: Shape): number {
  const { bytes, refStart, refEnd, position } = record;
  const [info, refs] = [shapeAsInfo(shape), refEnd - refStart];
  let to = speller.letterCount;
  const code = speller.reserve(refs, end - start, shape.end - (position + refs - 1), info.length);
  const { letters } = speller;
  const ofBases = areBases(bytes, start, end);
  for (let at = refStart; at < refEnd; at++) letters[to++] = BASE[bytes[at]!]!;
  for (let at = start; at < end; at++) letters[to++] = ofBases ? BASE[bytes[at]!]! : bytes[at]!;
  for (let at = 0; at < info.length; at++) letters[to++] = info.charCodeAt(at);
  return code;
}

/** Adds a record's note, and returns where it starts. */
export function writeNote(details: Details, record: VcfRecord, filters?: Filters): number {
  const start = details.textLength;
  writeValue(details, record, GT.find(record), TAB);
  writeValue(details, record, QUAL.find(record), TAB);
  writeValue(
    details,
    record,
    (SAMPLE_DEPTH.find(record) && record.valueEnd > record.valueStart) || DEPTH.find(record),
    TAB,
  );
  writeValue(details, record, filters?.reject(record) ?? false, LF);
  return start;
}

function writeValue(
  details: Details,
  { bytes, valueStart, valueEnd }: VcfRecord,
  found: boolean,
  separator: number,
): void {
  details.write(bytes, valueStart, found ? Math.min(valueEnd, valueStart + MAX_NOTE_FIELD) : valueStart, separator);
}
