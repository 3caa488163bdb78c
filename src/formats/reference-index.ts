import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { readBounded } from "../core/files.ts";
import { KiB, MiB } from "../core/limits.ts";
import type { Task } from "../core/pool.ts";
import { Failure, failIfAny } from "../core/problems.ts";
import { readChunks, withoutMark } from "./chunks.ts";
import { FastaParser } from "./fasta-parser.ts";
import { LF, SPACE } from "./lines.ts";
import { type PagedFile, Pages, pagedFile } from "./pages.ts";
import { type Layout, offsetOf } from "./reference-layout.ts";

const MAX_FAI_BYTES = 256 * MiB;

/** All that another thread needs to read any base of a reference. */
export interface ReferenceIndex extends PagedFile {
  contigs: Map<string, Layout>;
}

export interface IndexRequest {
  path: string;
  /** Saves reading the whole file. One that does not fit the file is ignored. */
  fai?: string;
  /** From an earlier scan of this very file. */
  layouts?: Map<string, Layout>;
  /** A new file for the text of a gzip reference, which cannot be read from the middle. The caller removes it. */
  spill: string;
}

export const indexReferenceTask: Task<IndexRequest, ReferenceIndex> = {
  name: "index-reference",
  async run({ path, fai, layouts, spill }, advance) {
    const file = pagedFile(path) ?? (await inflateTo(spill, path));
    if (layouts) return { ...file, contigs: layouts };
    const pages = new Pages(file, 256 * KiB);
    try {
      const listed = fai === undefined ? undefined : readFai(fai);
      return { ...file, contigs: listed && fits(listed, pages) ? listed : scanLayouts(pages, path, advance) };
    } finally {
      pages.close();
    }
  },
};

async function inflateTo(spill: string, path: string): Promise<PagedFile> {
  writeFileSync(spill, "", { flag: "wx" });
  const append = (chunk: Buffer, offset: number) => {
    // A file that is no FASTA is refused before it fills the disk.
    if (statSync(spill).size === 0) new FastaParser().read(chunk, offset);
    // Blanks take the place of a byte-order mark, so that every offset stays true.
    if (statSync(spill).size < offset) appendFileSync(spill, "\n".repeat(offset));
    appendFileSync(spill, chunk);
  };
  failIfAny((await readChunks(path, {}, append)).problems);
  return { path: spill };
}

function scanLayouts(pages: Pages, file: string, advance: (bytes: number) => void): Map<string, Layout> {
  const parser = new FastaParser();
  try {
    for (let offset = 0; offset < pages.size; offset += Math.max(1, pages.bytes.length)) {
      pages.turnTo(offset);
      const text = offset > 0 ? pages.bytes : withoutMark(pages.bytes);
      parser.read(text, offset + pages.bytes.length - text.length);
      advance(pages.bytes.length);
    }
    parser.end();
  } catch (error) {
    throw error instanceof Failure ? new Failure(error.problems.map((it) => ({ file, ...it }))) : error;
  }
  return parser.layouts;
}

function readFai(path: string): Map<string, Layout> | undefined {
  const layouts = new Map<string, Layout>();
  for (const line of readBounded(path, MAX_FAI_BYTES).toString().trim().split(/\r?\n/)) {
    const [, name, ...figures] = /^(\S+)\t(\d+)\t(\d+)\t([1-9]\d*)\t(\d+)$/.exec(line) ?? [];
    if (!name) return undefined;
    const [length, offset, lineBases, lineBytes] = figures.map(Number) as [number, number, number, number];
    layouts.set(name, { length, runs: [{ offset, lineBases, lineBytes }], firstBases: [0] });
  }
  return layouts;
}

/** An index that is older than an edit has its first or last contig in the wrong place, or ends before the file does. */
function fits(layouts: Map<string, Layout>, pages: Pages): boolean {
  const entries = [...layouts];
  const [, last] = entries.at(-1)!;
  let end = offsetOf(last.runs[0]!, last.length - 1);
  if (!(pages.byteAt(end++)! > SPACE)) return false;
  while (pages.byteAt(end)! <= SPACE) end++;
  return (
    end === pages.size &&
    [entries[0]!, entries.at(-1)!].every(([name, { runs }]) => firstWordBefore(pages, runs[0]!.offset) === `>${name}`)
  );
}

function firstWordBefore(pages: Pages, offset: number): string | undefined {
  if (pages.byteAt(offset - 1) !== LF) return undefined;
  const line: number[] = [];
  for (let at = offset - 2; at >= 0 && line.length < 64 * KiB && pages.byteAt(at) !== LF; at--)
    line.push(pages.byteAt(at)!);
  return Buffer.from(line.reverse()).toString().split(/\s/)[0];
}
