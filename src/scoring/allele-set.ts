import type { Task } from "../core/pool.ts";
import { Failure, fail, failIfAny, type Problem } from "../core/problems.ts";
import { Reference } from "../formats/reference.ts";
import type { ReferenceIndex } from "../formats/reference-index.ts";
import { MAX_PROBLEMS_A_FILE, readVcf } from "../formats/vcf.ts";
import type { ContigAlleles, Spellings } from "./alleles.ts";
import { problem } from "./codes.ts";
import { Collector, type Selection } from "./collect.ts";
import { notInReference } from "./contigs.ts";
import type { Drafts } from "./drafts.ts";
import { distinctAlleles, normalise } from "./normalise.ts";
import { orderByPosition } from "./order.ts";
import { agrees, mismatch } from "./ref-check.ts";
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
    if (request.af_field && contigs.size > 0 && ![...contigs.values()].some(({ bins }) => bins.some(Boolean))) {
      const details = { file: request.files[0], hint: "Check the field's name in the truth's header." };
      fail(problem("allele_fraction_absent", `No truth variant has ${request.af_field}.`, details));
    }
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
        problems.push({ ...notInReference(contig, [...index.contigs.keys()]), ...locate(drafts.lines[0]!) });
        continue;
      }
      for (const at of normaliseContig(drafts, spellings, reference)) {
        const found = mismatch(reference!, contig, drafts.positions[at]!, spellings, drafts.codes[at]!);
        problems.push({ ...found, ...locate(drafts.lines[at]!) });
      }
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
