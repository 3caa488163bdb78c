import type { Problem } from "../core/problems.ts";
import type { Reference } from "../formats/reference.ts";
import { refLength, refLetter, type Spellings } from "./alleles.ts";
import { problem } from "./codes.ts";
import { standsFor } from "./letters.ts";

export function agrees(reference: Reference, position: number, spellings: Spellings, code: number): boolean {
  for (let at = 0, length = refLength(spellings, code); at < length; at++) {
    const [base, letter] = [reference.base(position + at), refLetter(spellings, code, at)];
    if (base !== letter && !standsFor(base, letter)) return false;
  }
  return true;
}

export function mismatch(
  reference: Reference,
  contig: string,
  position: number,
  spellings: Spellings,
  code: number,
): Problem {
  const spell = (letterAt: (at: number) => number) =>
    String.fromCharCode(...Array.from({ length: Math.min(60, refLength(spellings, code)) }, (_, at) => letterAt(at)));
  const found = spell((at) => reference.base(position + at));
  const there = found.includes("\0") ? "lies beyond the contig's end" : `is ${found} in the reference`;
  return problem("ref_mismatch", "REF contradicts the reference.", {
    excerpt: `${contig}:${position} ${spell((at) => refLetter(spellings, code, at))} ${there}`,
    hint: "Check that the file was made with this assembly.",
  });
}
