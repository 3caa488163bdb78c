import { createHash } from "node:crypto";
import type { Task } from "../core/pool.ts";
import { fail } from "../core/problems.ts";
import { compareText } from "../core/text.ts";
import { MATCHERS } from "./matchers/index.ts";
import { MATCHER_TRAITS } from "./matchers/traits.ts";
import type { MatcherName } from "./options.ts";
import { gatherContig } from "./reading/blocks.ts";
import { notInReference } from "./reading/contigs.ts";
import { FIRST_LONG, infoOf, spell } from "./reading/spellings.ts";
import { type SetRequest, variantSetTask } from "./reading/variant-set.ts";

/** Hashes what a matcher compares of a callset, whatever its order, qualities and annotations. */
export const fingerprintTask: Task<SetRequest & { matcher: MatcherName; contigs: string[] }, string> = {
  name: "fingerprint",
  async run(request, advance) {
    const { kind, countsRecords } = MATCHER_TRAITS[request.matcher];
    const { contigs, used } = await variantSetTask.run({ ...request, structural: kind.structural }, advance);
    const matcher = MATCHERS[request.matcher];
    const known = new Set(request.contigs);
    const hash = createHash("sha256");
    for (const contig of [...used.keys()].sort(compareText)) {
      if (!known.has(contig)) fail(notInReference(contig, request.contigs));
      const { count, spellings, ...columns } = matcher.essence(gatherContig(contigs.get(contig)));
      const codes = columns.codes.subarray(0, count);
      hash.update(`${contig}\t${count}\n`).update(columns.positions.subarray(0, count));
      // A long allele's code depends on the order of reading, so its letters stand in for it.
      hash.update(codes.map((code) => Math.min(code, FIRST_LONG)));
      for (const code of codes.filter((it) => it >= FIRST_LONG))
        hash.update(`${spell(spellings, code).join(">")}${infoOf(spellings, code)}\n`);
      if (countsRecords) hash.update(columns.flags.subarray(0, count));
    }
    return hash.digest("hex");
  },
};
