import { fail } from "../core/problems.ts";
import { problem } from "../formats/codes.ts";
import type { VcfRecord } from "../formats/vcf-record.ts";

/** What each IUPAC letter of a reference may be written as in REF, beside itself. */
const AMBIGUOUS = { R: "AG", Y: "CT", S: "CG", W: "AT", K: "GT", M: "AC", B: "CGT", D: "AGT", H: "ACT", V: "ACG" };

const IS_BASE = new Uint8Array(256);
for (const letter of `ACGTN${Object.keys(AMBIGUOUS).join("")}`)
  for (const byte of Buffer.from(letter + letter.toLowerCase())) IS_BASE[byte] = 1;

export function areBases(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (IS_BASE[bytes[at]!] === 0) return false;
  return end > start;
}

/** VCF has no ambiguity letters, so callers write N or one of the bases that the letter stands for. */
export function standsFor(inReference: number, inRef: number): boolean {
  const bases: string | undefined = AMBIGUOUS[String.fromCharCode(inReference) as "R"];
  return bases !== undefined && `${bases}N`.includes(String.fromCharCode(inRef));
}

/** Why an ALT that is not a run of bases is skipped. */
export function kindOfAlt(record: VcfRecord, start: number, end: number): "no_variant" | "symbolic" {
  const alt = record.bytes.toString("latin1", start, end);
  if ([".", "*", "<*>", "<NON_REF>", "<X>"].includes(alt)) return "no_variant";
  return /[[\]]|^\.\w+$|^\w+\.$|<.+>/.test(alt) ? "symbolic" : badAllele("ALT", alt);
}

export function badAllele(column: string, excerpt: string): never {
  const hint = "Write bases, with the base before an insertion or deletion in both REF and ALT.";
  return fail(problem("vcf_allele", `${column} is not a VCF allele.`, { excerpt: excerpt.slice(0, 80), hint }));
}
