import { readBounded } from "../core/files.ts";
import { KiB, MiB } from "../core/limits.ts";
import { LF, SPACE } from "./line-bytes.ts";
import { type PagedFile, Pages } from "./pages.ts";
import { type Layout, offsetOf } from "./reference-layout.ts";

const MAX_FAI_BYTES = 256 * MiB;
const MAX_HEADER_BYTES = 64 * KiB;
/** A line can be a whole chromosome, so only this much of its start is looked at. */
const PROBED_BASES = KiB;
const HEADER_MARK = 0x3e;

/**
 * The layouts that a `.fai` lists, if the FASTA bears them out: each contig's header follows the contig before it,
 * its first, middle and last lines lie where they should, and nothing follows the last contig. Sizes and times say
 * nothing, since an edit can keep the one and a copy resets the other.
 */
export function checkedLayouts(fai: string, fasta: PagedFile): Map<string, Layout> | undefined {
  const layouts = readFai(fai);
  if (!layouts) return undefined;
  const pages = new Pages(fasta, 4 * KiB);
  try {
    let at = 0;
    for (const [name, layout] of layouts) {
      const run = layout.runs[0]!;
      const lastLine = Math.ceil(layout.length / run.lineBases) - 1;
      if (nameBetween(pages, at, run.offset) !== name) return undefined;
      if (![0, Math.floor(lastLine / 2), lastLine].every((line) => holdsLine(pages, layout, line))) return undefined;
      at = skipSpace(pages, offsetOf(run, layout.length - 1) + 1);
    }
    return at === pages.size ? layouts : undefined;
  } finally {
    pages.close();
  }
}

function readFai(path: string): Map<string, Layout> | undefined {
  const layouts = new Map<string, Layout>();
  for (const line of readBounded(path, MAX_FAI_BYTES).toString().trim().split(/\r?\n/)) {
    const [, name, ...figures] = /^(\S+)\t([1-9]\d*)\t(\d+)\t([1-9]\d*)\t(\d+)$/.exec(line) ?? [];
    if (!name) return undefined;
    const [length, offset, lineBases, lineBytes] = figures.map(Number) as [number, number, number, number];
    layouts.set(name, { length, runs: [{ offset, lineBases, lineBytes }], firstBases: [0] });
  }
  return layouts;
}

/** The contig's name, if this stretch of the text is exactly one header line. */
function nameBetween(pages: Pages, start: number, end: number): string | undefined {
  if (end <= start || end - start > MAX_HEADER_BYTES) return undefined;
  const line = Buffer.allocUnsafe(end - start);
  for (let at = start; at < end; at++) line[at - start] = pages.byteAt(at) ?? 0;
  return /^>(\S+)[^\n]*\n$/.exec(line.toString())?.[1];
}

/** Whether a line starts where the layout says, has as many bases, and is as far from the next. */
function holdsLine(pages: Pages, { length, runs }: Layout, line: number): boolean {
  const { offset, lineBases, lineBytes } = runs[0]!;
  const start = offset + line * lineBytes;
  const left = length - line * lineBases;
  const end = start + Math.min(left, lineBases);
  if (pages.byteAt(start - 1) !== LF || pages.byteAt(start) === HEADER_MARK) return false;
  for (let at = start; at < Math.min(end, start + PROBED_BASES); at++) if (!isBase(pages, at)) return false;
  if (!isBase(pages, end - 1) || isBase(pages, end)) return false;
  return left <= lineBases || skipSpace(pages, end) === start + lineBytes;
}

const isBase = (pages: Pages, at: number) => pages.byteAt(at)! > SPACE;

function skipSpace(pages: Pages, from: number): number {
  let at = from;
  while (pages.byteAt(at)! <= SPACE) at++;
  return at;
}
