import * as z from "zod";

const bases = z.int().positive();
const share = z.number().min(0).max(1, "must be a fraction from 0 to 1, such as 0.7");
const flag = z.boolean().optional();

/** The names and defaults are truvari's. */
export const svOptions = {
  refdist: z.int().nonnegative().optional().describe("SVs match only when closer than this. The default is 500."),
  bnddist: bases.optional().describe("How far to either side each breakend may lie. The default is 100."),
  pctsize: share.optional().describe("The least ratio of two SVs' sizes. The default is 0.7."),
  pctseq: share.optional().describe("The least similarity of two SVs' sequences; 0 for any. The default is 0.7."),
  pctovl: share.optional().describe("The least reciprocal overlap of two SVs. The default is 0."),
  sizemin: bases.optional().describe("The smallest SV that can be missed or false. The default is 50."),
  sizefilt: bases.optional().describe("The smallest call that may match an SV. The default is 30, or a lower sizemin."),
  sizemax: z
    .int()
    .refine((size) => size > 0 || size === -1, "must be a size, or -1 for no limit")
    .optional()
    .describe("The largest SV that counts; -1 for no limit. The default is 50000."),
  max_resolve: z
    .int()
    .nonnegative()
    .optional()
    .describe("The largest symbolic SV whose sequence is taken from the reference. The default is 25000."),
  pick: z
    .enum(["single", "multi"])
    .optional()
    .describe("Whether an SV may match one of the other side, which is the default, or several."),
  typeignore: flag.describe("Let SVs of different types match."),
  no_dup_to_ins: flag.describe("Do not let a duplication match an insertion."),
  no_decompose: flag.describe("Do not let a breakend match an end of a deletion, duplication or inversion."),
  no_roll: flag.describe("Do not try rotations of an SV's sequence."),
};

export type SvOptions = z.output<z.ZodObject<typeof svOptions>>;
