import { ChunkReader } from "../core/chunk-reader.ts";
import { Failure, fail, failIfAny, type Problem } from "../core/problems.ts";
import { quote, some } from "../core/text.ts";
import { type ReadOptions, readText } from "./chunks.ts";
import { problem } from "./codes.ts";
import { ContigLimit } from "./contig-limit.ts";
import { LF, SPACE } from "./line-bytes.ts";
import { intoLines } from "./lines.ts";
import { VcfRecord } from "./vcf-record.ts";

/** A file that is wrong on every line would bury its first problem. */
export const MAX_PROBLEMS_A_FILE = 20;

const MAX_FIELDS = 10_000;
const HASH = 0x23;
const FIXED_COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO";

export interface VcfHeader {
  samples: string[];
  /** Those that it declares, which need not be those that its records use. */
  contigs: ReadonlySet<string>;
  /** The fields, such as `FORMAT/AD`, that it declares to have a value for REF as well as for each ALT. */
  perAllele: ReadonlySet<string>;
}

export interface VcfVisitor {
  /**
   * Returns the sample whose values are wanted, counted from 0, or -1 for none. Called again for each further header,
   * as in files that were joined with `cat`.
   */
  header(header: VcfHeader): number;
  /** The record is valid only during the call. A `Failure` gets the file and line, and reading goes on. */
  record(record: VcfRecord): void;
}

/** Reads a plain, gzip or BGZF VCF, and fails with the problems of its first few bad lines. */
export async function readVcf(path: string, options: ReadOptions, visitor: VcfVisitor): Promise<void> {
  const record = new VcfRecord();
  const contigs = new Set<string>();
  const perAllele = new Set<string>();
  const limit = new ContigLimit();
  const problems: Problem[] = [];
  let hasHeader = false;
  let lastLine = "";

  function readOther(text: string): void {
    const contig = /^##contig=<(?:.*?,)?ID=([^,>]+)/.exec(text)?.[1];
    if (contig && !contigs.has(contig)) {
      limit.add(text.length);
      contigs.add(contig);
    }
    const [, column, key] = /^##(INFO|FORMAT)=<ID=([\w.]{1,64}),\s?Number=R,/.exec(text) ?? [];
    if (key && perAllele.size < MAX_FIELDS) perAllele.add(`${column}/${key}`);
    if (text.startsWith("#CHROM")) {
      hasHeader = false;
      const samples = samplesOf(text);
      record.samples = samples.length;
      record.sample = visitor.header({ samples, contigs, perAllele });
      hasHeader = true;
    } else if (text !== "" && !text.startsWith("#")) {
      fail(hasHeader ? problem("vcf_columns", "The record starts with white space.") : notVcf(text));
    }
  }

  function readBlock(block: Buffer, unended?: boolean): void {
    lastLine = unended ? block.toString("latin1").trimEnd() : "";
    record.bytes = block;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      record.line++;
      try {
        if (hasHeader && block[start] !== HASH && block[start]! > SPACE) {
          end = record.read(start);
          visitor.record(record);
        } else {
          end = block.indexOf(LF, start);
          readOther(block.toString("utf8", start, end).trimEnd());
        }
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        end = block.indexOf(LF, start);
        problems.push(...error.problems.map((it) => ({ file: path, line: record.line, ...it })));
        if (!hasHeader || problems.length >= MAX_PROBLEMS_A_FILE) throw new Failure([]);
      }
    }
  }

  const reader = new ChunkReader(path, options);
  const stopped = await readText(reader, ...intoLines(readBlock));
  reader.finish();
  failIfAny([...problems, ...stopped]);
  if (!hasHeader) fail({ ...notVcf(""), file: path });
  if (endsInsideSample(lastLine)) {
    const hint = "The file was probably cut short. If it is whole, end it with a newline.";
    const message = "The last line has no newline, and fewer values than its FORMAT names.";
    fail(problem("vcf_columns", message, { file: path, line: record.line, hint }));
  }
}

/** A cut inside the last column leaves the right number of columns. */
function endsInsideSample(line: string): boolean {
  const [format = "", ...samples] = line.startsWith("#") ? [] : line.split("\t").slice(8);
  const last = samples.at(-1) ?? ".";
  return !/^[./|]+$/.test(last) && last.split(":").filter(Boolean).length < format.split(":").length;
}

/** A sample is chosen by name, never by position: callers put tumour and normal in either order. */
export function sampleColumn({ samples }: VcfHeader, name: string): number {
  const column = samples.indexOf(name);
  if (column >= 0 && column === samples.lastIndexOf(name)) return column;
  if (column >= 0) fail(problem("vcf_header", `Two samples are named ${quote(name)}.`));
  const excerpt = samples.length > 0 ? listSamples(samples) : undefined;
  const hint = excerpt ? "Name one of its samples." : "The file has no samples: name none.";
  return fail(problem("vcf_sample_missing", `The file has no sample named ${quote(name)}.`, { excerpt, hint }));
}

/** For a problem's excerpt, and never its message: sample names can identify a patient. */
export function listSamples(samples: readonly string[]): string {
  return `Its samples: ${some(
    samples.map((sample) => quote(sample)),
    20,
  )}`;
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
