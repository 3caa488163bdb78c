import { createHash } from "node:crypto";
import type { Task } from "../../core/pool.ts";
import { Failure } from "../../core/problems.ts";
import { readChunks } from "../../formats/chunks.ts";
import { bamDigest } from "./bam-digest.ts";
import { indexContent } from "./index-content.ts";
import { type Advance, type Content, refuseOutput } from "./reading.ts";
import { samDigest } from "./sam-digest.ts";
import { vcfDigest } from "./vcf-digest.ts";

const READERS = {
  content_digest: contentDigest,
  not_empty: notEmpty,
  vcf_digest: vcfDigest,
  bam_digest: bamDigest,
  sam_digest: samDigest,
  cram_digest: cramDigest,
  index: indexContent,
};

export interface ContentRequest {
  kind: "contains" | keyof typeof READERS;
  path: string;
  text?: string;
}

const SHOWN_BYTES = 400;

export const contentTask: Task<ContentRequest, Content> = {
  name: "content",
  async run({ kind, path, text = "" }, advance) {
    try {
      return await (kind === "contains" ? search(path, text, advance) : READERS[kind](path, advance));
    } catch (error) {
      if (error instanceof Failure) return { problems: [...error.problems], found: {} };
      throw error;
    }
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

async function notEmpty(path: string, advance: Advance): Promise<Content> {
  let bytes = 0;
  const { problems } = await readChunks(path, { advance }, (chunk) => (bytes += chunk.length));
  return bytes > 0 || problems.length > 0 ? { problems, found: {} } : refuseOutput("is empty");
}

/** Its library is large, and loads only for a CRAM. */
async function cramDigest(path: string, advance: Advance): Promise<Content> {
  return (await import("./cram-digest.ts")).cramDigest(path, advance);
}
