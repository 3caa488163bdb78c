import type { AlleleSet } from "./allele-set.ts";
import { FN, FP, matchAlleles } from "./match.ts";
import { recording } from "./outcomes.ts";
import type { CallsetSummary } from "./scores.ts";

/** A listed variant is detected when the callset has it, inside the regions or not. One that cannot be matched is missed. */
export function detect(required: AlleleSet, query: AlleleSet, table?: string): CallsetSummary["must_detect"] {
  const unmatchable = required.skipped.symbolic + required.skipped.no_variant;
  const found = { listed: unmatchable, missed: unmatchable };
  recording(table, (also) =>
    matchAlleles(required, query, (contig) => {
      const visit = also?.(contig);
      return (outcome, position, spellings, code) => {
        if (outcome === FP) return;
        found.listed++;
        if (outcome === FN) found.missed++;
        visit?.(outcome, position, spellings, code, 0);
      };
    }),
  );
  return found;
}
