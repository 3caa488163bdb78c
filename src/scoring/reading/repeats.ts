import { basename } from "node:path";
import type { Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import { type Piece, unpack } from "./blocks.ts";
import { altLength, FIRST_LONG, lettersAt, refLength } from "./spellings.ts";
import type { VariantSet } from "./variant-set.ts";
import { COUNTS, STATE, ZYGOSITY } from "./variants.ts";

/** Enough alleles to tell how much two files share. */
const SAMPLE_SIZE = 100_000;

const mix = (hash: number, value: number) => Math.imul(hash ^ value ^ (hash >>> 15), 0x9e37_79b1);

/** Visits each allele that counts with a hash of its place, another of its letters, and its flags. */
function eachAllele(contig: string, piece: Piece, visit: (place: number, letters: number, flags: number) => void) {
  const { positions, codes, flags, spellings, count } = unpack([piece]);
  const seed = Buffer.from(contig).reduce(mix, 1);
  for (let entry = 0; entry < count; entry++) {
    if ((flags[entry]! & STATE) !== COUNTS) continue;
    const code = codes[entry]!;
    let letters = code < FIRST_LONG ? mix(0, code) : refLength(spellings, code);
    if (code >= FIRST_LONG)
      for (let at = lettersAt(spellings, code), stop = at + letters + altLength(spellings, code); at < stop; at++)
        letters = mix(letters, spellings.letters[at]!);
    visit(mix(mix(seed, positions[entry]!), 0), letters, flags[entry]!);
  }
}

/** Whether two sets hold the same alleles with the same zygosity, by a checksum of each contig. */
export function areTwins(a: VariantSet, b: VariantSet): boolean {
  const checksum = ({ contigs }: VariantSet, contig: string) => {
    let sum = 0;
    for (const piece of contigs.get(contig) ?? [])
      eachAllele(contig, piece, (place, letters, flags) => {
        sum = (sum + mix(mix(mix(place, letters), flags & ZYGOSITY), 0)) | 0;
      });
    return sum;
  };
  return a.alleles === b.alleles && [...a.used.keys()].every((contig) => checksum(a, contig) === checksum(b, contig));
}

/** The files of one callset divide its calls. Two that mostly hold the same calls are two callers, and would add up. */
export function repeatedFileProblems(set: VariantSet): Problem[] {
  const { files } = set;
  if (files.length < 2) return [];
  const step = Math.ceil(set.alleles / SAMPLE_SIZE);
  const holders = new Map<number, Set<number>>();
  for (const [contig, pieces] of set.contigs)
    for (const piece of pieces)
      eachAllele(contig, piece, (place, letters) => {
        if ((place >>> 8) % step !== 0) return;
        const key = place * 2 ** 20 + (letters >>> 12);
        holders.set(key, (holders.get(key) ?? new Set()).add(piece.file));
      });
  const [sizes, repeats] = [files.map(() => 0), files.map(() => new Map<number, number>())];
  for (const holding of holders.values()) {
    for (const file of holding) {
      sizes[file]!++;
      for (const other of holding) if (other < file) repeats[file]!.set(other, (repeats[file]!.get(other) ?? 0) + 1);
    }
  }
  return repeats.flatMap((counts, file) => {
    // A shard of one or two calls may hold nothing but its overlap with the next.
    const [other] =
      [...counts].find(([it, count]) => 2 * count > (count < 3 ? Math.max : Math.min)(sizes[file]!, sizes[it]!)) ?? [];
    if (other === undefined) return [];
    const message = `This file and ${quote(basename(files[other]!))} mostly hold the same calls, so they are two callsets.`;
    const hint = "Score each by itself. The files of one callset divide its calls, such as by type or by region.";
    return [problem("callset_files_repeat", message, { file: files[file], hint })];
  });
}
