import type { SvOptions } from "./options.ts";

/** The options with their defaults. They stand apart from the schema, which is slow for a thread to load. */
export type Rules = ReturnType<typeof rulesOf>;

export function rulesOf(options: SvOptions) {
  const { refdist = 500, bnddist = 100, pctsize = 0.7, pctseq = 0.7, pctovl = 0, max_resolve = 25_000 } = options;
  const { sizemin = 50, sizefilt = Math.min(30, sizemin), sizemax = 50_000 } = options;
  const { pick = "single", typeignore, no_dup_to_ins, no_decompose, no_roll } = options;
  return {
    ...{ refdist, bnddist, pctsize, pctseq, pctovl, max_resolve, sizemin, sizefilt },
    ...{ pick, typeignore, no_dup_to_ins, no_decompose, no_roll },
    sizemax: sizemax < 0 ? Infinity : sizemax,
  };
}
