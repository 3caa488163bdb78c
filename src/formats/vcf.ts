import { Failure, fail, failIfAny, type Problem } from "../core/problems.ts";
import { quote, some } from "../core/text.ts";
import type { ReadOptions } from "./chunks.ts";
import { problem } from "./codes.ts";
import { ContigLimit } from "./contig-limit.ts";
import { LF, readLines, SPACE } from "./lines.ts";
import { VcfRecord } from "./vcf-record.ts";

/** A file that is wrong on every line would bury its first problem. */
export const MAX_PROBLEMS_A_FILE = 20;

const HASH = 0x23;
const FIXED_COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";

export interface VcfHeader {
  samples: string[];
  /** Those that it declares, which need not be those that its records use. */
  contigs: string[];
}

export interface VcfVisitor {
  /** Called again for each further header, as in files that were joined with `cat`. */
  header(header: VcfHeader): void;
  /** The record is valid only during the call. A `Failure` gets the file and line, and reading goes on. */
  record(record: VcfRecord): void;
}

/** Reads a plain, gzip or BGZF VCF, and fails with the problems of its first few bad lines. */
export async function readVcf(path: string, options: ReadOptions, visitor: VcfVisitor): Promise<void> {
  const record = new VcfRecord();
  const contigs: string[] = [];
  const declared = new Set<string>();
  const limit = new ContigLimit();
  const problems: Problem[] = [];
  let hasHeader = false;
  let columns = 0;
  let lastLine = Buffer.alloc(0);

  function readOther(text: string): void {
    const contig = /^##contig=<(?:.*?,)?ID=([^,>]+)/.exec(text)?.[1];
    if (contig && !declared.has(contig)) {
      limit.add(text.length);
      declared.add(contig);
      contigs.push(contig);
    }
    if (text.startsWith("#CHROM")) {
      hasHeader = false;
      visitor.header({ samples: samplesOf(text), contigs });
      hasHeader = true;
      columns = 0;
    } else if (text !== "" && !text.startsWith("#")) {
      fail(hasHeader ? problem("vcf_columns", "The record starts with white space.") : notVcf(text));
    }
  }

  function readBlock(block: Buffer): void {
    lastLine = Buffer.from(block.subarray(block.lastIndexOf(LF, -2) + 1));
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LF, start);
      record.line++;
      try {
        if (hasHeader && block[start] !== HASH && block[start]! > SPACE) {
          record.read(block, start, end);
          columns ||= countColumns(block.subarray(start, end));
          visitor.record(record);
        } else readOther(block.toString("utf8", start, end).trimEnd());
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        problems.push(...error.problems.map((it) => ({ file: path, line: record.line, ...it })));
        if (!hasHeader || problems.length >= MAX_PROBLEMS_A_FILE) throw new Failure([]);
      }
    }
  }

  const scanned = await readLines(path, options, readBlock);
  failIfAny([...problems, ...scanned.problems]);
  if (!hasHeader) fail({ ...notVcf(""), file: path });
  // Most columns are never looked at, so a file that was cut inside a record shows only here.
  if (lastLine[0] !== HASH && lastLine[0]! > SPACE && countColumns(lastLine) < columns) {
    const details = { file: path, line: record.line, hint: "The file was probably cut short." };
    fail(problem("vcf_columns", "The last record has fewer columns than the first.", details));
  }
}

const countColumns = (line: Buffer) => line.toString("latin1").trimEnd().split("\t").length;

/** A sample is chosen by name, never by position: callers put tumour and normal in either order. */
export function sampleColumn({ samples }: VcfHeader, name: string): number {
  const column = samples.indexOf(name);
  if (column >= 0 && column === samples.lastIndexOf(name)) return column;
  if (column >= 0) fail(problem("vcf_header", `Two samples are named ${quote(name)}.`));
  // Sample names can identify a patient.
  const excerpt = samples.length > 0 ? `Its samples: ${some(samples.map((sample) => quote(sample)))}` : undefined;
  const hint = excerpt ? "Name one of its samples, or none." : "The file has no samples: name none.";
  return fail(problem("vcf_sample_missing", `The file has no sample named ${quote(name)}.`, { excerpt, hint }));
}

function samplesOf(line: string): string[] {
  if (line === FIXED_COLUMNS || `${line}\t`.startsWith(`${FIXED_COLUMNS}\tFORMAT\t`)) return line.split("\t").slice(9);
  const hint = "They are CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO and perhaps FORMAT, with tabs between them.";
  return fail(problem("vcf_header", "The #CHROM line does not name VCF's columns.", { hint }));
}

function notVcf(line: string): Problem {
  const hint = line.startsWith("version https://git-lfs")
    ? "This is a Git LFS pointer. Fetch the data: git lfs pull"
    : "A VCF starts with its header, even when it has no records.";
  return problem("vcf_header", "The file has no #CHROM line before its records.", { hint });
}
