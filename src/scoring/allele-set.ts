import type { Task } from "../core/pool.ts";
import { Failure, failIfAny, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { RENAME_HINT, respelling, someContigs } from "../formats/contig-names.ts";
import { Reference } from "../formats/reference.ts";
import type { ReferenceIndex } from "../formats/reference-index.ts";
import { MAX_PROBLEMS_A_FILE, readVcf } from "../formats/vcf.ts";
import { type ContigAlleles, refLength, refLetter, type Spellings } from "./alleles.ts";
import { problem } from "./codes.ts";
import { Collector, type Selection } from "./collect.ts";
import type { Drafts } from "./drafts.ts";
import { standsFor } from "./letters.ts";
import { distinctAlleles, normalise } from "./normalise.ts";
import { orderByPosition } from "./order.ts";
import type { Reading } from "./scores.ts";

/** The distinct, normalised alleles of one or more VCF files. */
export interface AlleleSet extends Reading {
  contigs: Map<string, ContigAlleles>;
  spellings: Spellings;
  /** The contigs that the headers declare. */
  declared: Set<string>;
}

export interface SetRequest extends Selection {
  files: string[];
  reference?: ReferenceIndex;
}

type Locate = (line: number) => { file: string; line: number };

/** Reads every record before it opens the reference, so that even unsorted files read the reference in order. */
export const alleleSetTask: Task<SetRequest, AlleleSet> = {
  name: "allele-set",
  async run(request, advance) {
    const collector = new Collector(request);
    const locate = await collectFiles(collector, request.files, advance);
    const { records, skipped, declared, speller } = collector;
    const spellings = { letters: speller.letters, spans: speller.spans };
    const contigs = normaliseAll(collector, spellings, request.reference, locate);
    return { contigs, spellings, declared, records, skipped };
  },
  // Moving a buffer costs more than copying a small one, and an assembly can have 100,000 contigs.
  transfer: ({ contigs, spellings }) =>
    [spellings, ...contigs.values()]
      .flatMap((columns) => Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer))
      .filter(({ byteLength }) => byteLength > 4096),
};

async function collectFiles(collector: Collector, files: string[], advance: (bytes: number) => void): Promise<Locate> {
  const offsets: number[] = [];
  const problems: Problem[] = [];
  for (const file of files) {
    collector.lineOffset = collector.lastLine;
    offsets.push(collector.lineOffset);
    await readVcf(file, { advance }, collector).catch((error) => {
      if (!(error instanceof Failure)) throw error;
      problems.push(...error.problems);
    });
  }
  failIfAny(problems);
  return (line) => {
    const index = offsets.findLastIndex((offset) => offset < line);
    return { file: files[index]!, line: line - offsets[index]! };
  };
}

function normaliseAll(collector: Collector, spellings: Spellings, index: ReferenceIndex | undefined, locate: Locate) {
  const reference = index && new Reference(index);
  const contigs = new Map<string, ContigAlleles>();
  const problems: Problem[] = [];
  try {
    for (const [contig, drafts] of collector.contigs) {
      if (problems.length >= MAX_PROBLEMS_A_FILE) break;
      if (index && !reference?.select(contig)) {
        problems.push({ ...notInReference(contig, index), ...locate(drafts.lines[0]!) });
        continue;
      }
      const contradicting = normaliseContig(drafts, spellings, reference);
      problems.push(...contradicting.map((at) => mismatch(contig, drafts, at, spellings, reference!, locate)));
      const alleles = distinctAlleles(drafts, spellings);
      collector.skipped.duplicate += drafts.count - alleles.codes.length;
      contigs.set(contig, alleles);
      collector.contigs.delete(contig);
    }
  } finally {
    reference?.close();
  }
  failIfAny(problems);
  return contigs;
}

/** Returns the first few drafts, one a record, whose REF contradicts the reference. */
function normaliseContig(drafts: Drafts, spellings: Spellings, reference?: Reference): number[] {
  const order = orderByPosition(drafts.positions, drafts.count);
  const contradicting = new Map<number, number>();
  for (let at = 0; at < order.length && contradicting.size < MAX_PROBLEMS_A_FILE; at++) {
    const index = order[at]!;
    if (!reference || agrees(reference, drafts.positions[index]!, spellings, drafts.codes[index]!))
      normalise(drafts, index, spellings, reference);
    else contradicting.set(drafts.lines[index]!, index);
  }
  return [...contradicting.values()];
}

function notInReference(contig: string, { contigs }: ReferenceIndex): Problem {
  const spelt = respelling([contig], contigs.keys())?.[1];
  const instead = spelt ? `It calls it ${quote(spelt)}.` : `It has ${someContigs(contigs.keys())}.`;
  return problem("contig_not_in_reference", `The reference lacks ${quote(contig)}. ${instead}`, { hint: RENAME_HINT });
}

function agrees(reference: Reference, position: number, spellings: Spellings, code: number): boolean {
  for (let at = 0, length = refLength(spellings, code); at < length; at++) {
    const [base, letter] = [reference.base(position + at), refLetter(spellings, code, at)];
    if (base !== letter && !standsFor(base, letter)) return false;
  }
  return true;
}

function mismatch(
  contig: string,
  drafts: Drafts,
  index: number,
  spellings: Spellings,
  reference: Reference,
  locate: Locate,
) {
  const [position, code] = [drafts.positions[index]!, drafts.codes[index]!];
  const spell = (letterAt: (at: number) => number) =>
    String.fromCharCode(...Array.from({ length: Math.min(60, refLength(spellings, code)) }, (_, at) => letterAt(at)));
  const found = spell((at) => reference.base(position + at));
  const there = found.includes("\0") ? "lies beyond the contig's end" : `is ${found} in the reference`;
  return problem("ref_mismatch", "REF contradicts the reference.", {
    ...locate(drafts.lines[index]!),
    excerpt: `${contig}:${position} ${spell((at) => refLetter(spellings, code, at))} ${there}`,
    hint: "Check that the file was made with this assembly.",
  });
}
