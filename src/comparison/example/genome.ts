const BASES = "ACGT";
const LINE_BASES = 60;
/** One variant in each stretch of this many bases, so that no two touch. */
const SPACING = 120;

export const EXAMPLE_CONTIGS = { chr1: 42_000, chr2: 30_000 };

export interface Variant {
  contig: string;
  position: number;
  ref: string;
  alt: string;
  genotype: "0/1" | "1/1";
  /** How many reads cover it. */
  depth: number;
  /** The same indel, written at the far end of its repeat. */
  shifted?: Pick<Variant, "position" | "ref" | "alt">;
  /** The zero-based, half-open repeat that it lies in. */
  repeat?: [start: number, end: number];
}

export interface Genome {
  fasta: string;
  truth: Variant[];
  /** Places where a caller may see a variant that is not there. */
  artefacts: Variant[];
}

export type Random = () => number;

/** Park and Miller's generator, whose products are exact in a double: every machine writes the same example. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function pick<Item>(random: Random, items: ArrayLike<Item>): Item {
  return items[Math.floor(random() * items.length)] as Item;
}

function bases(random: Random, length: number): string {
  return Array.from({ length }, () => pick(random, BASES)).join("");
}

const otherThan = (random: Random, base: string) => pick(random, BASES.replace(base, ""));

/** A made-up genome: random sequence with short tandem repeats, SNVs, and indels of up to 30 bases. */
export function exampleGenome(): Genome {
  const random = seeded(20_240_607);
  const genome: Genome = { fasta: "", truth: [], artefacts: [] };
  for (const [contig, length] of Object.entries(EXAMPLE_CONTIGS)) {
    let sequence = "";
    while (sequence.length < length) {
      const start = sequence.length;
      sequence += bases(random, 20 + Math.floor(random() * 40));
      const depth = 4 + Math.floor(random() * 40);
      const genotype = random() < 0.6 ? "0/1" : "1/1";
      const { after, ...variant } = variantAfter(random, sequence);
      (random() < 0.9 ? genome.truth : genome.artefacts).push({ contig, genotype, depth, ...variant });
      sequence += after;
      sequence += bases(random, start + SPACING - sequence.length);
    }
    genome.fasta += `>${contig}\n${sequence.replace(new RegExp(`.{${LINE_BASES}}`, "g"), "$&\n")}`;
  }
  return genome;
}

/** A variant at the last base of `sequence`, and the bases that must follow for it to fit. */
function variantAfter(
  random: Random,
  sequence: string,
): Omit<Variant, "contig" | "genotype" | "depth"> & { after: string } {
  const [position, anchor] = [sequence.length, sequence.slice(-1)];
  const kind = random();
  if (kind < 0.66) return { position, ref: anchor, alt: otherThan(random, anchor), after: "" };
  const inRepeat = kind < 0.78;
  const size = inRepeat ? pick(random, [1, 2, 3]) : pick(random, [1, 1, 2, 3, 4, 6, 9, 12, 18, 30]);
  const unit = bases(random, size - 1) + otherThan(random, anchor);
  const inserts = random() < 0.45;
  const spell = (base: string) => (inserts ? { ref: base, alt: base + unit } : { ref: base + unit, alt: base });
  if (!inRepeat) return { position, ...spell(anchor), after: unit };
  const after = unit.repeat(8);
  const shifted = { position: position + after.length - size, ...spell(unit.slice(-1)) };
  return { position, ...spell(anchor), after, shifted, repeat: [position - 1, position + after.length] };
}
