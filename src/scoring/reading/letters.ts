import { fail } from "../../core/problems.ts";
import { problem } from "../../formats/codes.ts";
import type { VcfRecord } from "../../formats/vcf-record.ts";
import { NO_VARIANT, SYMBOLIC } from "./variants.ts";

export const N = 0x4e;
const STAR = 0x2a;

/** What each IUPAC letter of a reference may be written as in REF, beside itself and N. */
const AMBIGUOUS = { R: "AG", Y: "CT", S: "CG", W: "AT", K: "GT", M: "AC", B: "CGT", D: "AGT", H: "ACT", V: "ACG" };

/** Each letter as it is compared: upper case, and N for any ambiguous one. 0 for a byte that is no base. */
export const BASE = new Uint8Array(256);
for (const letter of `ACGTN${Object.keys(AMBIGUOUS).join("")}`)
  for (const byte of Buffer.from(letter + letter.toLowerCase()))
    BASE[byte] = letter in AMBIGUOUS ? N : letter.charCodeAt(0);

export function areBases(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (BASE[bytes[at]!] === 0) return false;
  return end > start;
}

/** By their first bytes, whether an ALT repeats REF's first base. If all of a record's do, that base is only padding. */
export function keepsFirstBase(ref: number, alt: number): boolean {
  return alt === STAR || BASE[alt] === BASE[ref];
}

/** VCF has no ambiguity letters, so callers write N or one of the bases that the letter stands for. */
export function standsFor(inReference: number, inRef: number): boolean {
  const bases: string | undefined = AMBIGUOUS[String.fromCharCode(inReference) as "R"];
  return bases !== undefined && `${bases}N`.includes(String.fromCharCode(inRef));
}

/** The ALTs that stand for no change. A gVCF has one on every record. */
export const NO_ALLELE = [".", "*", "<*>", "<NON_REF>", "<X>"];

/** What an ALT is that is not a run of bases; undefined when it is no allele at all. */
export function kindOfAlt(record: VcfRecord, start: number, end: number): number | undefined {
  const alt = record.bytes.toString("latin1", start, end);
  if (NO_ALLELE.includes(alt)) return NO_VARIANT;
  // A deletion covers part of the allele. Where the rest is REF's, the deletion's own record says all there is.
  const [, before, after] = /^(\w*)\*+(\w*)$/.exec(alt.toUpperCase()) ?? [];
  if (before === undefined) return /[[\]]|^\.\w+$|^\w+\.$|<.+>/.test(alt) ? SYMBOLIC : undefined;
  const ref = record.bytes.toString("latin1", record.refStart, record.refEnd).toUpperCase();
  return ref.startsWith(before) && ref.endsWith(after!) ? NO_VARIANT : SYMBOLIC;
}

export function badAllele(column: string, excerpt: string): never {
  const hint = "Write bases, with the base before an insertion or deletion in both REF and ALT.";
  return fail(problem("vcf_allele", `${column} is not a VCF allele.`, { excerpt: excerpt.slice(0, 80), hint }));
}
