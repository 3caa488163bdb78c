import { own } from "../../core/text.ts";
import type { Bindings, DeclaredSample, Plan } from "./schema.ts";
import { placeholderIn, splitEnding } from "./tokens.ts";

/** A plan as it reads for one of its samples. Whatever it shares with the plan keeps its place in the plan. */
export interface SamplePlan extends Omit<Plan, "samples"> {
  bindings: Bindings;
  /** Absent in a plan without `samples`. */
  sample?: DeclaredSample;
}

/** A plan as written, or as one sample has it. */
export type PlanView = Plan & Pick<SamplePlan, "sample">;

type Names = Readonly<Record<string, string>>;

/** A plan without `samples` is its own one sample. The rules see to it that each has all of its bindings. */
export function samplePlans(plan: Plan): [SamplePlan, ...SamplePlan[]] {
  const views = plan.samples?.length ? plan.samples.map((sample) => forSample(plan, sample)) : [plan];
  return views as [SamplePlan, ...SamplePlan[]];
}

function forSample({ samples: _, ...plan }: Plan, sample: DeclaredSample): PlanView {
  const { inputs: names = {}, column, must_detect } = sample;
  const renamed = <Fields extends object>(fields: Fields) =>
    mapValues(fields, (value, field) => {
      if (["callset_input", "analysis_inputs"].includes(field)) return mapText(value, (id) => own(names, id) ?? id);
      return ["env", "producer"].includes(field) ? value : withInputs(value, names);
    });
  return {
    ...plan,
    sample,
    bindings: { ...plan.bindings, ...sample.bindings },
    comparators: plan.comparators.map((declared) =>
      renamed(column ? { ...declared, sample: column } : { ...declared }),
    ),
    evaluation: renamed(plan.evaluation),
    gate: must_detect ? { thresholds: [], ...plan.gate, must_detect } : plan.gate,
  };
}

function withInputs(value: unknown, names: Names): unknown {
  return mapText(value, (text) => {
    const [token, ending] = splitEnding(text);
    const placeholder = placeholderIn(token);
    const id = placeholder?.kind === "input" && own(names, placeholder.name);
    return id ? `\${input:${id}}${ending}` : text;
  });
}

/** Changes every string but literals and the names of slots. */
function mapText(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (typeof value !== "object" || value === null || ["literal", "slot"].includes(String(Object.keys(value))))
    return value;
  return mapValues(value, (inner) => mapText(inner, change));
}

/** What does not change stays the same object, so that a pin that `pin` fills in shows in every sample. */
function mapValues<Value extends object>(value: Value, change: (inner: unknown, key: string) => unknown): Value {
  const changed = Object.entries(value).map(([key, inner]) => [key, change(inner, key)] as const);
  if (changed.every(([key, inner]) => inner === Reflect.get(value, key))) return value;
  return (Array.isArray(value) ? changed.map(([, inner]) => inner) : Object.fromEntries(changed)) as Value;
}

/** Whether a threshold holds one comparator's replicates in a group to their agreement. */
export function judgesAgreement({ gate }: Plan, group: string, callset: string): boolean {
  return (gate?.thresholds ?? []).some(
    (it) => it.metric === "agreement" && (it.group ?? group) === group && (it.callset ?? callset) === callset,
  );
}

/** Each `group`'s samples, two at a time. */
export function replicatePairs<Sample extends { id?: string; group?: string }>(samples: readonly Sample[]) {
  const grouped = samples.flatMap(({ id, group, ...sample }) => (id && group ? [{ ...sample, id, group }] : []));
  return grouped.flatMap((first, index) =>
    grouped
      .slice(index + 1)
      .flatMap((second) => (first.group === second.group ? [{ group: first.group, first, second }] : [])),
  );
}
