import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { ContigLimit } from "./contig-limit.ts";

const DEFINITION = /^##(contig|FILTER|INFO|FORMAT)=<.*/gm;
/** A quoted value is matched too, so that nothing inside it is taken for a field. */
const FIELD = /"[^"\\]*(?:\\.[^"\\]*)*"?|[<,] ?(ID|IDX|Type)=([^,]*?)(?=,|>\s*$|$)/g;

/** Records name contigs and keys by number. Names have a character for each byte. */
export interface BcfHeader {
  /** As VCF has it, without `IDX`. */
  text: Buffer;
  contigs: string[];
  /** Those of FILTER, INFO and FORMAT, which are numbered together. */
  keys: string[];
  /** The INFO keys that take no value. */
  flags: Set<string>;
  samples: number;
}

/** Numbers names as the header's `IDX` fields say, and otherwise in the order in which they first appear. */
class Dictionary {
  readonly names: string[] = [];
  readonly #known = new Set<string>();

  add(name: string, idx?: string): void {
    if (this.#known.has(name)) return;
    if (idx !== undefined && !/^\d{1,9}$/.test(idx)) damaged("an IDX in its header is not a number");
    const index = idx === undefined ? this.names.length : Number(idx);
    if (this.names[index] !== undefined) damaged("its header gives two names the same IDX");
    this.#known.add(name);
    this.names[index] = name;
  }
}

export function parseBcfHeader(bytes: Buffer): BcfHeader {
  const [contigs, keys, flags, limit] = [new Dictionary(), new Dictionary(), new Set<string>(), new ContigLimit()];
  keys.add("PASS");
  const define = (line: string, kind: string) => {
    const fields: Record<string, string | undefined> = {};
    const withoutIdx = line.replace(FIELD, (field, name?: string, value?: string) => {
      if (name) fields[name] ??= value;
      return name === "IDX" ? "" : field;
    });
    if (!fields.ID) damaged("a definition in its header has no ID");
    if (kind === "contig") limit.add(line.length);
    if (kind === "INFO" && fields.Type === "Flag") flags.add(fields.ID);
    (kind === "contig" ? contigs : keys).add(fields.ID, fields.IDX);
    return withoutIdx;
  };
  const text = bytes
    .toString("latin1")
    .split(/\n?\0|\n$/, 1)[0]!
    .replace(DEFINITION, define);
  const columns = text.slice(text.lastIndexOf("\n") + 1);
  if (!columns.startsWith("#CHROM\t")) damaged("its header does not end with a #CHROM line");
  let tabs = 0;
  for (const letter of columns) if (letter === "\t") tabs++;
  const samples = Math.max(0, tabs - 8);
  return { text: Buffer.from(`${text}\n`, "latin1"), contigs: contigs.names, keys: keys.names, flags, samples };
}

export function damaged(cause: string, hint = "Copy it again, or write it again from its source."): never {
  return fail(problem("bcf_corrupt", `The BCF file is damaged: ${cause}.`, { hint }));
}
