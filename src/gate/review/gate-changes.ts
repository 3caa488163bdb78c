import type { Plan } from "../../comparison/plan/schema.ts";
import { describeThreshold } from "../../scoring/measure.ts";
import type { ThresholdFields } from "../../scoring/thresholds.ts";

/** Tells the maintainer who is asked to accept a changed gate what it drops and what it gains. */
export function describeGateChange(base: Plan["gate"], head: Plan["gate"]): string {
  const [before, after] = [termsOf(base), termsOf(head)];
  const sentence = (verb: string, these: string[], others: string[]) => {
    const only = these.filter((term) => !others.includes(term));
    return only.length > 0 ? ` It ${verb} ${only.join("; ")}.` : "";
  };
  return sentence("takes out", before, after) + sentence("puts in", after, before);
}

function termsOf(gate: Plan["gate"]): string[] {
  const { thresholds = [], ...others } = gate ?? {};
  return [...thresholds.map(thresholdTerm), ...fieldTerms(others)];
}

function thresholdTerm(threshold: ThresholdFields): string {
  const { callset, sample, group, min, max, max_drop } = threshold;
  return `${describeThreshold(threshold)} with ${fieldTerms({ callset, sample, group, min, max, max_drop }).join(", ")}`;
}

function fieldTerms(fields: object): string[] {
  return Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${JSON.stringify(value)}`,
  );
}
