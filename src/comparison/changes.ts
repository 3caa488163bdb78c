import { canonicalJson, type Digest, digestOf } from "../core/digest.ts";
import { own, quote } from "../core/text.ts";
import { allJobs, BED_ROLES, boundInputs, callsetInputs, jobInputs, truthSideInputs } from "./jobs.ts";
import type { Comparator, Plan } from "./schema.ts";
import { isSlot } from "./tool-schema.ts";

/** A difference between two plans that could make a gate easier to pass. */
export interface PlanChange {
  /** The top-level field that it is in. */
  field: string;
  /** The input's id, for a change in `inputs`. */
  input?: string;
  /** Completes "This pull request …". */
  what: string;
}

const FIELD_NAMES: Record<string, string> = {
  evaluation: "the evaluator",
  gate: "the thresholds",
  data: "whether the data is public",
  reference_contigs: "the reference's contigs",
};

const ROLE_NAMES: Record<string, string> = {
  reference_fasta: "the reference",
  callable_bed: "the callable regions",
  assay_target_bed: "the target regions",
};

const same = (a: unknown, b: unknown): boolean => canonicalJson([a]) === canonicalJson([b]);

/**
 * Everything that differs between two plans, except how the comparators run, the callsets of those that were
 * precomputed already, and where files lie. A field that this knows nothing of counts as a change.
 */
export function planChanges(base: Plan, head: Plan): PlanChange[] {
  const [before, after] = [fixedPart(base), fixedPart(head)];
  const differing = <Value>(a: Record<string, Value>, b: Record<string, Value>) =>
    Object.keys({ ...a, ...b }).filter((key) => !same(own(a, key), own(b, key)));
  const inputs = differing(before.inputs, after.inputs).filter((id) => own(after.inputs, id));
  const added = (id: string) => !own(base.inputs, id);
  return [
    ...inputs.map((id) => ({
      field: "inputs",
      input: id,
      what: `${added(id) ? "adds" : "changes"} ${inputName(head, id)}`,
    })),
    ...differing(before.fields, after.fields).map((field) => ({
      field,
      what: `changes ${own(FIELD_NAMES, field) ?? `\`${field}\``}`,
    })),
    ...differing(before.comparators, after.comparators).flatMap((id) => {
      const [was, is] = [own(before.comparators, id), own(after.comparators, id)];
      if (!is) return [{ field: "comparators", what: `drops the comparator ${quote(id)}` }];
      const precomputed = is !== "execute" && !(is === "slot" && was === "file");
      return precomputed ? [{ field: "comparators", what: `makes the comparator ${quote(id)} newly precomputed` }] : [];
    }),
  ];
}

/** The inputs of a public plan that only plans with patient data held before. A reference or regions are nobody's. */
export function disclosedInputs(before: readonly Plan[], head: Plan): string[] {
  const pins = (data: Plan["data"]) =>
    new Set(before.flatMap((plan) => (plan.data === data ? Object.values(plan.inputs).map((it) => it.sha256) : [])));
  const [open, restricted] = [pins("public"), pins(undefined)];
  const impersonal = ["reference_fasta", ...BED_ROLES].flatMap((role) => boundInputs(head, role));
  return Object.entries(head.data === "public" ? head.inputs : {})
    .filter(([id, { sha256 }]) => restricted.has(sha256) && !open.has(sha256) && !impersonal.includes(id))
    .map(([id]) => id);
}

/** Names one set of changes, so that accepting it accepts no other. Without `head`, the plan is deleted. */
export function changeDigest(base: Plan | string, head?: Plan): Digest {
  return digestOf({ base: typeof base === "string" ? base : fixedPart(base), head: head ? fixedPart(head) : null });
}

function fixedPart(plan: Plan) {
  const { $schema: _, inputs, comparators, ...fields } = plan;
  const callsets = comparators.flatMap(callsetInputs);
  const otherUses = [
    ...Object.keys(plan.bindings).flatMap((role) => boundInputs(plan, role)),
    ...allJobs(plan).flatMap((job) => jobInputs(plan, job)),
    ...truthSideInputs(plan).keys(),
    plan.gate?.baseline,
  ];
  const isOnlyCallset = (id: string) => callsets.includes(id) && !otherUses.includes(id);
  const pins = Object.entries(inputs)
    .filter(([id]) => !isOnlyCallset(id))
    .map(([id, input]) => [id, [input, ...(input.sidecars ?? [])].map(({ sha256 }) => sha256)] as const);
  return {
    fields: fields as Record<string, unknown>,
    inputs: Object.fromEntries(pins),
    comparators: Object.fromEntries(comparators.map((comparator) => [comparator.id, originOf(comparator)])),
  };
}

function originOf(comparator: Comparator): "execute" | "slot" | "file" {
  return comparator.mode === "execute" ? "execute" : isSlot(comparator.callset_input) ? "slot" : "file";
}

function inputName(plan: Plan, id: string): string {
  const role = Object.keys(ROLE_NAMES).find((name) => boundInputs(plan, name).includes(id));
  const name = truthSideInputs(plan).get(id) ?? own(ROLE_NAMES, role ?? "");
  return name ? `${name} (input ${quote(id)})` : `the input ${quote(id)}`;
}
