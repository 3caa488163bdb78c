import type { Task } from "../../core/pool.ts";
import { fail, gather } from "../../core/problems.ts";
import type { Reference } from "../../formats/reference.ts";
import { MAX_PROBLEMS_A_FILE, readVcf } from "../../formats/vcf.ts";
import { problem } from "../codes.ts";
import type { Bases } from "./bases.ts";
import { BASE, N, standsFor } from "./letters.ts";
import {
  altLength,
  FIRST_LONG,
  infoLength,
  lettersAt,
  refLength,
  refLetter,
  type Spellings,
  spell,
} from "./spellings.ts";
import { NO_VARIANT, STATE, type Variants } from "./variants.ts";

const SHOWN_BASES = 60;
/** Most shifts in a repeat are shorter than this. */
const FLANK = 16;

/** What the reference has instead, by the `keyOf` each record that contradicts it. */
export type Contradictions = Map<string, string>;

const keyOf = (contig: string, position: number, ref: string) => `${contig}:${position} ${ref.slice(0, SHOWN_BASES)}`;

/** Whether a matcher is likely to ask for the bases around an allele. */
export type NeedsBases = (spellings: Spellings, code: number) => boolean;

/**
 * Holds each REF that counts to the selected contig, and spells the reference's ambiguous bases as N. Both sides go
 * through the reference in one pass, which also reads the bases that a matcher will ask for.
 */
export class RefCheck {
  readonly #contig: string;
  readonly #reference: Reference;
  readonly #bases: Bases;
  readonly #needsBases?: NeedsBases;

  constructor(contig: string, reference: Reference, bases: Bases, needsBases?: NeedsBases) {
    this.#contig = contig;
    this.#reference = reference;
    this.#bases = bases;
    this.#needsBases = needsBases;
  }

  run(truth: Variants, inTruth: Contradictions, query: Variants, inQuery: Contradictions): void {
    for (let t = 0, q = 0; t + q < truth.count + query.count; ) {
      const order = t === truth.count ? 1 : q === query.count ? -1 : truth.positions[t]! - query.positions[q]!;
      // No matcher needs the bases around a SNV that both sides have.
      const settled = order === 0 && truth.codes[t] === query.codes[q] && this.#isSoundSnv(truth, t);
      if (order <= 0 && !settled) this.#check(truth, t, inTruth);
      if (order >= 0 && !settled) this.#check(query, q, inQuery);
      if (order <= 0) t++;
      if (order >= 0) q++;
    }
  }

  #isSoundSnv({ codes, positions }: Variants, entry: number): boolean {
    return codes[entry]! < FIRST_LONG && codes[entry]! >> 8 === this.#reference.base(positions[entry]!);
  }

  #check(variants: Variants, entry: number, found: Contradictions): void {
    if (!variants.counts(entry)) return;
    const { spellings, codes } = variants;
    const position = variants.positions[entry]!;
    const length = refLength(spellings, codes[entry]!);
    const keeps = this.#needsBases?.(spellings, codes[entry]!) ?? true;
    if (keeps) this.#bases.at(position - FLANK);
    for (let at = 0; at < length; at++) {
      const base = keeps ? this.#bases.at(position + at - 1) : BASE[this.#reference.base(position + at)];
      if (refLetter(spellings, codes[entry]!, at) !== base) this.#differs(variants, entry, at, found);
    }
    if (keeps) this.#bases.at(position + length + FLANK);
  }

  #differs(variants: Variants, entry: number, at: number, found: Contradictions): void {
    const { spellings, codes, positions } = variants;
    const [position, code] = [positions[entry]!, codes[entry]!];
    const letter = refLetter(spellings, code, at);
    // Callers of structural variants often write N without looking at the reference.
    if (letter === N && infoLength(spellings, code) > 0) return;
    if (standsFor(this.#reference.base(position + at), letter)) spellAsN(variants, entry, at);
    else if (found.size < MAX_PROBLEMS_A_FILE)
      found.set(
        keyOf(this.#contig, position, spell(spellings, code)[0]),
        there(this.#reference, position, refLength(spellings, code)),
      );
  }
}

function there(reference: Reference, position: number, length: number): string {
  if (reference.base(position) === 0 || reference.base(position + length - 1) === 0)
    return "lies beyond the contig's end";
  const letters = Array.from({ length: Math.min(SHOWN_BASES, length) }, (_, at) => reference.base(position + at));
  return `is ${String.fromCharCode(...letters)} in the reference`;
}

/** Changes one letter of REF, and the copy of it in the part of ALT that repeats REF. */
function spellAsN({ codes, flags, spellings }: Variants, entry: number, at: number): void {
  const code = codes[entry]!;
  if (code < FIRST_LONG) {
    codes[entry] = (N << 8) | (code & 0xff);
    if ((code & 0xff) === N) flags[entry] = (flags[entry]! & ~STATE) | NO_VARIANT;
    return;
  }
  const [start, refs, alts] = [lettersAt(spellings, code), refLength(spellings, code), altLength(spellings, code)];
  const [ref, alt] = [
    spellings.letters.subarray(start, start + refs),
    spellings.letters.subarray(start + refs, start + refs + alts),
  ];
  const fromEnd = alts - refs + at;
  const same = (ours: Uint8Array, theirs: Uint8Array) => Buffer.compare(ours, theirs) === 0;
  let prefix = 0;
  while (prefix < refs && ref[prefix] === alt[prefix]) prefix++;
  if (refs === alts ? alt[at] === ref[at] : at < prefix) alt[at] = N;
  else if (fromEnd >= prefix && same(ref.subarray(at), alt.subarray(fromEnd))) alt[fromEnd] = N;
  ref[at] = N;
  if (same(ref, alt)) flags[entry] = (flags[entry]! & ~STATE) | NO_VARIANT;
}

/** Fails with the file and line of each contradiction. Reading again is cheaper than keeping every record's line. */
export const contradictionsTask: Task<{ files: string[]; found: Contradictions }, void> = {
  name: "contradictions",
  async run({ files, found }) {
    const places = new Set([...found.keys()].map((key) => key.split(" ")[0]));
    const read = (file: string) =>
      readVcf(
        file,
        {},
        {
          header: () => -1,
          record({ contig, position, bytes, refStart, refEnd }) {
            if (!places.has(`${contig}:${position}`)) return;
            const ref = bytes.subarray(refStart, Math.min(refEnd, refStart + SHOWN_BASES));
            const instead = found.get(keyOf(contig, position, String.fromCharCode(...ref.map((byte) => BASE[byte]!))));
            const excerpt = `${keyOf(contig, position, ref.toString("latin1"))} ${instead}`;
            if (instead) fail(mismatch(excerpt));
          },
        },
      );
    await gather(files.map(read));
    fail({ ...mismatch([...found].map((it) => it.join(" ")).join("\n")), file: files[0] });
  },
};

function mismatch(excerpt: string) {
  const hint = "Check that the file was made with this assembly.";
  return problem("ref_mismatch", "REF contradicts the reference.", { excerpt, hint });
}
