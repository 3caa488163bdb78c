import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";
import { LF, refuseBareReturn, SPACE } from "./lines.ts";
import type { Pages } from "./pages.ts";
import { countSequenceBytes } from "./sequence-bytes.ts";

const GREATER_THAN = 0x3e;

/** Lines of one width that follow each other. A `.fai` describes a contig as one such run. */
export interface Run {
  offset: number;
  lineBases: number;
  lineBytes: number;
}

/** Where a contig's bases lie in a FASTA's text. */
export interface Layout {
  length: number;
  runs: Run[];
  /** The zero-based position of each run's first base. */
  firstBases: number[];
}

export function offsetOf({ offset, lineBases, lineBytes }: Run, base: number): number {
  return offset + base + Math.floor(base / lineBases) * (lineBytes - lineBases);
}

/** Finds every contig's layout in one pass, which takes regular lines a page at a time. */
export function scanLayouts(pages: Pages, file: string, advance: (bytes: number) => void): Map<string, Layout> {
  const layouts = new Map<string, Layout>();
  let layout: Layout | undefined;
  let run: Run | undefined;
  let lineStart = pages.byteAt(0) === 0xef ? 3 : 0;
  let basesEnd = 0;
  let header: Buffer[] | undefined;

  function startContig(parts: Buffer[]): void {
    const line = Buffer.concat(parts);
    refuseBareReturn(line);
    const name = line.toString().slice(1).trim().split(/\s/)[0]!;
    if (layouts.has(name)) fail(problem("fasta_duplicate_contig", `Two sequences are named ${quote(name)}.`, { file }));
    layout = { length: 0, runs: [], firstBases: [] };
    layouts.set(name, layout);
  }

  function endLine(end: number): void {
    const [lineBases, lineBytes] = [basesEnd - lineStart, end - lineStart];
    if (header) startContig(header);
    if (header || lineBases <= 0) run = undefined;
    else {
      if (!layout) fail(problem("fasta_syntax", 'The file does not start with a ">" line.', { file }));
      if (run?.lineBases !== lineBases || run.lineBytes !== lineBytes) {
        run = { offset: lineStart, lineBases, lineBytes };
        layout.runs.push(run);
        layout.firstBases.push(layout.length);
      }
      layout.length += lineBases;
    }
    header = undefined;
    lineStart = end;
  }

  function scanPage(bytes: Buffer, start: number): void {
    let nextHeader = -1;
    for (let at = Math.max(0, lineStart - start); at < bytes.length; ) {
      if (start + at === lineStart && run) {
        if (nextHeader < at) nextHeader = indexOrEnd(bytes, GREATER_THAN, at);
        const lines = countSteady(bytes, at, nextHeader, run);
        layout!.length += lines * run.lineBases;
        at += lines * run.lineBytes;
        lineStart = start + at;
      }
      if (start + at === lineStart && bytes[at] === GREATER_THAN) header = [];
      const end = indexOrEnd(bytes, LF, at);
      header?.push(Buffer.from(bytes.subarray(at, end)));
      let last = end;
      while (last > at && bytes[last - 1]! <= SPACE) last--;
      if (last > at) basesEnd = start + last;
      if (end < bytes.length) endLine(start + end + 1);
      at = end + 1;
    }
  }

  for (let offset = 0; offset < pages.size; offset += Math.max(1, pages.bytes.length)) {
    pages.turnTo(offset);
    scanPage(pages.bytes, pages.start);
    advance(pages.bytes.length);
  }
  endLine(pages.size);
  if (layouts.size === 0) fail(problem("fasta_syntax", "The FASTA holds no sequence.", { file }));
  return layouts;
}

function countSteady(bytes: Buffer, from: number, limit: number, { lineBases, lineBytes }: Run): number {
  let lines = 0;
  for (let at = from; at + lineBytes <= limit; at += lineBytes, lines++)
    if (bytes[at + lineBytes - 1] !== LF || bytes[at + lineBases - 1]! <= SPACE || bytes[at + lineBases]! > SPACE)
      break;
  // Two short lines can end where one regular line would.
  return countSequenceBytes(bytes.subarray(from, from + lines * lineBytes)) === lines * lineBases ? lines : 0;
}

function indexOrEnd(bytes: Buffer, byte: number, from: number): number {
  const at = bytes.indexOf(byte, from);
  return at < 0 ? bytes.length : at;
}
