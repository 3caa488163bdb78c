import type { Host } from "../core/host.ts";
import type { Task } from "../core/pool.ts";
import { BedParser } from "./bed-parser.ts";
import { type Scanned, textBytes } from "./chunks.ts";
import { readLines } from "./lines.ts";
import type { Intervals, Regions } from "./regions.ts";

/** Where a BED mentions a contig, for messages. */
export interface Mention {
  firstLine: number;
  furthestEnd: number;
  furthestLine: number;
}

export interface Bed extends Scanned {
  path: string;
  /** Incomplete when there are problems. */
  regions: Regions;
  mentions: ReadonlyMap<string, Mention>;
  /** What bedtools makes of the zero-length intervals: the base on either side of each. */
  widened: Regions;
}

/** Hashes and parses a BED in one pass. */
export function scanBed(host: Host, path: string, advance?: (bytes: number) => void): Promise<Bed> {
  return host.pool.run(bedTask, path, { bytes: textBytes(path), advance });
}

export const bedTask: Task<string, Bed> = {
  name: "bed",
  async run(path, advance) {
    const parser = new BedParser();
    const { hashed, problems } = await readLines(path, { advance }, (block) => parser.read(block));
    const regions = new Map<string, Intervals>();
    const widened = new Map<string, Intervals>();
    const mentions = new Map<string, Mention>();
    for (const [name, contig] of parser.contigs) {
      const { firstLine, furthestEnd, furthestLine } = contig;
      const covered = contig.covered.finish();
      if (covered.length > 0) regions.set(name, covered);
      if (contig.widened) widened.set(name, contig.widened.finish());
      mentions.set(name, { firstLine, furthestEnd, furthestLine });
    }
    const badLines = parser.problems.map((it) => ({ ...it, file: path }));
    return { path, hashed, regions, mentions, widened, problems: [...badLines, ...problems] };
  },
  // Moving a buffer has a fixed cost, so the many small ones of unplaced contigs are copied.
  transfer: ({ regions }) =>
    [...regions.values()].filter(({ length }) => length > 4096).map(({ buffer }) => buffer as ArrayBuffer),
};
