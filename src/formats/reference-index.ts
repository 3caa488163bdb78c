import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { KiB } from "../core/limits.ts";
import type { Task } from "../core/pool.ts";
import { Failure, failIfAny } from "../core/problems.ts";
import { readChunks, withoutMark } from "./chunks.ts";
import { checkedLayouts } from "./fai.ts";
import { FastaParser } from "./fasta-parser.ts";
import { type PagedFile, Pages, pagedFile } from "./pages.ts";
import type { Layout } from "./reference-layout.ts";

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
    const known = layouts ?? (fai === undefined ? undefined : checkedLayouts(fai, file));
    return { ...file, contigs: known ?? scanLayouts(file, path, advance) };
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

function scanLayouts(source: PagedFile, file: string, advance: (bytes: number) => void): Map<string, Layout> {
  const pages = new Pages(source, 256 * KiB);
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
  } finally {
    pages.close();
  }
  return parser.layouts;
}
