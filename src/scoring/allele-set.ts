import type { Task } from "../core/pool.ts";
import { Failure, fail, failIfAny, type Problem } from "../core/problems.ts";
import { Reference } from "../formats/reference.ts";
import type { ReferenceIndex } from "../formats/reference-index.ts";
import { MAX_PROBLEMS_A_FILE, readVcf } from "../formats/vcf.ts";
import type { Columns, Range, Spellings } from "./alleles.ts";
import { problem } from "./codes.ts";
import { Collector, type Selection } from "./collect.ts";
import { notInReference } from "./contigs.ts";
import type { Drafts } from "./drafts.ts";
import { keepDistinct, normalise } from "./normalise.ts";
import { orderByPosition } from "./order.ts";
import { agrees, mismatch } from "./ref-check.ts";
import type { Reading } from "./scores.ts";

/** The distinct, normalised alleles of one or more VCF files. */
export interface AlleleSet extends Reading {
  contigs: Map<string, Range>;
  columns: Columns;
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
    normaliseAll(collector, spellings, request.reference, locate);
    const { contigs, columns } = pack(collector, spellings);
    if (request.af_field && contigs.size > 0 && !columns.bins.some(Boolean)) {
      const details = { file: request.files[0], hint: "Check the field's name in the truth's header." };
      fail(problem("allele_fraction_absent", `No truth variant has ${request.af_field}.`, details));
    }
    return { contigs, columns, spellings, declared, records, skipped };
  },
  transfer: ({ columns, spellings }) => [columns, spellings].flatMap(Object.values).map(({ buffer }) => buffer),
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
    }
  } finally {
    reference?.close();
  }
  failIfAny(problems);
}

/** One set of columns for all contigs, since an assembly can have 100,000 and each buffer has a fixed cost. */
function pack({ contigs: drafted, skipped }: Collector, spellings: Spellings): Pick<AlleleSet, "contigs" | "columns"> {
  const total = [...drafted.values()].reduce((sum, { count }) => sum + count, 0);
  const columns = { positions: new Int32Array(total), codes: new Int32Array(total), bins: new Uint8Array(total) };
  const contigs = new Map<string, Range>();
  let end = 0;
  for (const [contig, drafts] of drafted) {
    const start = end;
    end = keepDistinct(drafts, spellings, columns, start);
    contigs.set(contig, [start, end]);
    drafted.delete(contig);
  }
  skipped.duplicate = total - end;
  return { contigs, columns };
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
