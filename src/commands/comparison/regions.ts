import * as z from "zod";
import { plural } from "../../core/text.ts";
import { countBases, countIntervals, type Regions } from "../../formats/regions.ts";
import { writeIntersection } from "../../formats/write-intersection.ts";
import { numeric, table } from "../../report/table.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";

const extentSchema = z.object({ path: z.string(), contigs: z.int(), intervals: z.int(), bases: z.int() });

function extentOf({ path, regions }: { path: string; regions: Regions }): z.output<typeof extentSchema> {
  return { path, contigs: regions.size, intervals: countIntervals(regions), bases: countBases(regions) };
}

export default defineCommand({
  summary: "Write the merged intersection of BED files",
  positional: ["beds"],
  input: z.strictObject({
    beds: described(z.array(pathSchema).min(1), "BED...", "The confident, callable and assay-target regions."),
    out: described(pathSchema, "FILE", "The BED to write. It is gzipped when its name ends in `.gz`."),
  }),
  output: extentSchema.extend({ inputs: z.array(extentSchema) }),
  async run({ beds: paths, out }, host) {
    const { beds, regions } = await writeIntersection(host, paths, out);
    return { ...extentOf({ path: out, regions }), inputs: beds.map(extentOf) };
  },
  view: (result) => ({
    outcome: "pass",
    title: `Wrote ${plural(result.bases, "base")} in ${plural(result.intervals, "interval")} to ${result.path}`,
    blocks: [
      table("", result.inputs, {
        Input: (it) => it.path,
        Contigs: numeric((it) => it.contigs),
        Bases: numeric((it) => it.bases),
        "Bases left out": numeric((it) => it.bases - result.bases),
      }),
    ],
  }),
});
