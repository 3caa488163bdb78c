import type { Task } from "../../core/pool.ts";
import { fail, gather } from "../../core/problems.ts";
import type { Reference } from "../../formats/reference.ts";
import { MAX_PROBLEMS_A_FILE, readVcf } from "../../formats/vcf.ts";
import { problem } from "../codes.ts";
import type { Bases } from "./bases.ts";
import { BASE, N, standsFor } from "./letters.ts";
import { altLength, FIRST_LONG, infoLength, lettersAt, refLength, refLetter, spell } from "./spellings.ts";
import { NO_VARIANT, STATE, type Variants } from "./variants.ts";

const SHOWN_BASES = 60;
/** Most shifts in a repeat are shorter than this. */
const FLANK = 16;

/** What the reference has instead, by the `keyOf` each record that contradicts it. */
export type Contradictions = Map<string, string>;

const keyOf = (contig: string, position: number, ref: string) => `${contig}:${position} ${ref.slice(0, SHOWN_BASES)}`;

/**
 * Holds each REF that counts to the selected contig, and spells the reference's ambiguous bases as N. Both sides go
 * through the reference in one pass, which also reads the bases that a matcher will ask for.
 */
export function checkRefs(
  contig: string,
  [truth, query]: readonly [Variants, Variants],
  reference: Reference,
  bases: Bases,
  found: readonly [Contradictions, Contradictions],
): void {
  const [ours, theirs] = [
    new RefCheck(contig, truth, reference, bases, found[0]),
    new RefCheck(contig, query, reference, bases, found[1]),
  ];
  checkBoth(ours, theirs);
}

function checkBoth(ours: RefCheck, theirs: RefCheck): void {
  for (let t = 0, q = 0; t < ours.variants.count || q < theirs.variants.count; ) {
    const truth = ours.variants;
    const query = theirs.variants;
    const order = t === truth.count ? 1 : q === query.count ? -1 : truth.positions[t]! - query.positions[q]!;
    // No matcher needs the bases around a SNV that both sides have.
    if (order === 0 && truth.codes[t] === query.codes[q] && ours.isSoundSnv(t)) {
      t++;
      q++;
      continue;
    }
    if (order <= 0) ours.check(t++);
    if (order >= 0) theirs.check(q++);
  }
}

class RefCheck {
  readonly variants: Variants;
  readonly #contig: string;
  readonly #reference: Reference;
  readonly #bases: Bases;
  readonly #found: Contradictions;

  constructor(contig: string, variants: Variants, reference: Reference, bases: Bases, found: Contradictions) {
    this.variants = variants;
    this.#contig = contig;
    this.#reference = reference;
    this.#bases = bases;
    this.#found = found;
  }

  isSoundSnv(entry: number): boolean {
    const code = this.variants.codes[entry]!;
    return code < FIRST_LONG && code >> 8 === this.#reference.base(this.variants.positions[entry]!);
  }

  check(entry: number): void {
    const { variants } = this;
    if (!variants.counts(entry)) return;
    const position = variants.positions[entry]!;
    const length = refLength(variants.spellings, variants.codes[entry]!);
    this.#bases.at(position - FLANK);
    for (let at = 0; at < length; at++) {
      const letter = refLetter(variants.spellings, variants.codes[entry]!, at);
      if (letter !== this.#bases.at(position + at - 1)) this.#differs(entry, at, letter);
    }
    this.#bases.at(position + length + FLANK);
  }

  #differs(entry: number, at: number, letter: number): void {
    const { spellings, codes, positions } = this.variants;
    const [position, code] = [positions[entry]!, codes[entry]!];
    // Callers of structural variants often write N without looking at the reference.
    if (letter === N && infoLength(spellings, code) > 0) return;
    if (standsFor(this.#reference.base(position + at), letter)) spellAsN(this.variants, entry, at);
    else if (this.#found.size < MAX_PROBLEMS_A_FILE)
      this.#found.set(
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
