import { createHash } from "node:crypto";
import type { Task } from "../../core/pool.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { readChunks } from "../../formats/chunks.ts";
import { CR, LF, readLines } from "../../formats/lines.ts";
import { problem } from "../codes.ts";
import { bamDigest } from "./bam-digest.ts";
import { UnorderedDigest } from "./unordered-digest.ts";

export interface ContentRequest {
  kind: "contains" | "content_digest" | "vcf_digest" | "bam_digest";
  path: string;
  text?: string;
}

/** What a file holds, in the fields of an assertion. With problems, it could not be read as that kind of file. */
export interface Content {
  problems: Problem[];
  found: Record<string, unknown>;
}

type Advance = (bytes: number) => void;

const HASH = 0x23;
const SHOWN_BYTES = 400;

export const contentTask: Task<ContentRequest, Content> = {
  name: "content",
  run({ kind, path, text = "" }, advance) {
    if (kind === "contains") return search(path, text, advance);
    return { content_digest: contentDigest, vcf_digest: vcfDigest, bam_digest: bamDigest }[kind](path, advance);
  },
};

async function search(path: string, text: string, advance: Advance): Promise<Content> {
  const wanted = Buffer.from(text);
  let [beginning, tail, present] = [Buffer.alloc(0), Buffer.alloc(0), false];
  const { problems } = await readChunks(path, { advance }, (chunk) => {
    if (present) return;
    if (beginning.length < SHOWN_BYTES) beginning = Buffer.concat([beginning, chunk]).subarray(0, SHOWN_BYTES);
    const window = Buffer.concat([tail, chunk]);
    present = window.includes(wanted);
    tail = window.subarray(-wanted.length);
  });
  return { problems, found: present ? { text } : { beginning: beginning.toString() } };
}

async function contentDigest(path: string, advance: Advance): Promise<Content> {
  const hash = createHash("sha256");
  const { problems } = await readChunks(path, { advance }, (chunk) => hash.update(chunk));
  return { problems, found: { sha256: hash.digest("hex") } };
}

/** Over the `#CHROM` line and the records. The other header lines hold dates and command lines. */
async function vcfDigest(path: string, advance: Advance): Promise<Content> {
  const digest = new UnorderedDigest();
  const notVcf = problem("assertion_failed", "The output is not a VCF: it has no #CHROM line before its records.");
  let columns: string | undefined;
  const { problems } = await readLines(path, { advance }, (block) => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LF, start);
      const line = block.subarray(start, block[end - 1] === CR ? end - 1 : end);
      if (line.length === 0) continue;
      if (columns !== undefined) digest.add(line);
      else if (line[0] !== HASH) fail(notVcf);
      else if (line.toString("latin1", 0, 6) === "#CHROM") columns = line.toString();
    }
  });
  return {
    problems: columns === undefined && problems.length === 0 ? [notVcf] : problems,
    found: digest.finish(columns ?? ""),
  };
}
