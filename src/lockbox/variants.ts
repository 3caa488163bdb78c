import { createHash } from "node:crypto";
import { join } from "node:path";
import type { ReadFile } from "../comparison/pinned.ts";
import { inputFile } from "../comparison/preflight.ts";
import type { CallsetRecord } from "../comparison/record.ts";
import type { Run } from "../comparison/run.ts";
import { type Digest, digestOf } from "../core/digest.ts";
import type { Task } from "../core/pool.ts";
import { fail, failIfAny, gather } from "../core/problems.ts";
import { compareText } from "../core/text.ts";
import { textBytes } from "../formats/chunks.ts";
import { LF, readLines } from "../formats/lines.ts";
import { alleleSetTask, type SetRequest } from "../scoring/allele-set.ts";
import { altLength, altLetter, FIRST_LONG, refLength, refLetter, type Spellings } from "../scoring/alleles.ts";
import { notInReference } from "../scoring/contigs.ts";
import { respeltContigs } from "../scoring/survey.ts";

const HASH = 0x23;

/** A digest of each callset's variants, by comparator. `root` is the folder that the records' paths start from. */
export async function variantDigests(run: Run, callsets: readonly CallsetRecord[], root: string) {
  const { evaluation } = run.plan.value;
  const contigs = Object.keys(run.plan.value.reference_contigs);
  const { pool } = run.host;
  const digests = callsets.map(async ({ id, sample, inputs, files }): Promise<[string, Digest]> => {
    const paths = [
      ...inputs.map((input) => (inputFile(run, input) as ReadFile).real),
      ...files.map((file) => join(root, file)),
    ];
    // Found only after the truth is open, a callset that cannot be scored would cost an opening.
    failIfAny(paths.flatMap((path) => respeltContigs(path, contigs)));
    const bytes = Math.max(...paths.map(textBytes));
    const hashes =
      "builtin" in evaluation
        ? [pool.run(allelesHashTask, { files: paths, sample, filters: evaluation.query_filters, contigs }, { bytes })]
        : paths.map((path) => pool.run(recordsHashTask, path, { bytes }));
    return [id, digestOf(await gather(hashes))];
  });
  return Object.fromEntries(await gather(digests));
}

/** Hashes the alleles that the built-in evaluator counts, whatever their order, qualities and annotations. */
export const allelesHashTask: Task<SetRequest & { contigs: string[] }, string> = {
  name: "alleles-hash",
  async run(request, advance) {
    const { contigs, columns, spellings } = await alleleSetTask.run(request, advance);
    const known = new Set(request.contigs);
    const unknown = [...contigs.keys()].find((contig) => !known.has(contig));
    if (unknown !== undefined) fail(notInReference(unknown, request.contigs));
    const hash = createHash("sha256");
    for (const [contig, range] of [...contigs].sort(([a], [b]) => compareText(a, b))) {
      const [positions, codes] = [columns.positions.subarray(...range), columns.codes.subarray(...range)];
      hash.update(`${contig}\t${codes.length}\n`).update(positions);
      // A long allele's code depends on the order of reading, so its letters stand in for it.
      hash.update(codes.map((code) => Math.min(code, FIRST_LONG)));
      for (const code of codes.filter((it) => it >= FIRST_LONG)) hash.update(`${spell(spellings, code)}\n`);
    }
    return hash.digest("hex");
  },
};

function spell(spellings: Spellings, code: number): string {
  let text = "";
  for (let at = 0; at < refLength(spellings, code); at++) text += String.fromCharCode(refLetter(spellings, code, at));
  text += ">";
  for (let at = 0; at < altLength(spellings, code); at++) text += String.fromCharCode(altLetter(spellings, code, at));
  return text;
}

/** Hashes a VCF without what changes on every run: its `##` lines and its compression. Other formats count whole. */
export const recordsHashTask: Task<string, string> = {
  name: "records-hash",
  async run(path) {
    const hash = createHash("sha256");
    let inHeader = true;
    const { hashed, problems } = await readLines(path, {}, (block) => {
      let at = 0;
      while (inHeader && block[at] === HASH && block[at + 1] === HASH) at = block.indexOf(LF, at) + 1;
      inHeader &&= at === block.length;
      hash.update(block.subarray(at));
    });
    return problems.length > 0 ? hashed.sha256 : hash.digest("hex");
  },
};
