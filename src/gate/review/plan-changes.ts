import { allCommands, comparatorsOf, workflowsOf } from "../../comparison/comparators/index.ts";
import { pinOf } from "../../comparison/evaluation/policy.ts";
import { BED_ROLES, inputsInRoles, pinsOf, truthSideInputs, withDefaults } from "../../comparison/plan/bindings.ts";
import { type SamplePlan, samplePlans } from "../../comparison/plan/samples.ts";
import { ANALYSIS_POLICY, type Plan } from "../../comparison/plan/schema.ts";
import { type Digest, digestOf } from "../../core/digest.ts";
import { own, quote } from "../../core/text.ts";
import { comparatorChanges, differingKeys, fixedComparator } from "./comparator-changes.ts";
import { sampleChanges, samplesWith } from "./sample-changes.ts";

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

/**
 * Everything that differs between two plans, except how the comparators run, the callsets of those that were
 * precomputed already, and where files lie. A field that this knows nothing of counts as a change.
 */
export function planChanges(base: Plan, head: Plan): PlanChange[] {
  const [before, after] = [fixedPart(base), fixedPart(head)];
  const inputs = differingKeys(before.inputs, after.inputs).filter((id) => own(after.inputs, id));
  const added = (id: string) => !own(base.inputs, id);
  return [
    ...inputs.map((id) => ({
      field: "inputs",
      input: id,
      what: `${added(id) ? "adds" : "changes"} ${inputName(head, id)}`,
    })),
    ...differingKeys<unknown>(before.fields, after.fields).map((field) => ({
      field,
      what: `changes ${own(FIELD_NAMES, field) ?? `\`${field}\``}`,
    })),
    ...sampleChanges(base.samples, head.samples).map((what) => ({ field: "samples", what })),
    ...[...new Set(changedComparators(base, head))].map((what) => ({ field: "comparators", what })),
  ];
}

/** Sample by sample. Where the plans share none, their first ones show how the comparators differ. */
function changedComparators(base: Plan, head: Plan): string[] {
  const [ours, theirs] = [samplePlans(base), samplePlans(head)];
  const shared = ours.flatMap((was) =>
    theirs.filter((is) => is.sample?.id === was.sample?.id).map((is) => [was, is] as const),
  );
  return (shared.length > 0 ? shared : [[ours[0], theirs[0]] as const]).flatMap(([was, is]) => {
    const [before, after] = [fixedComparators(was), fixedComparators(is)];
    return differingKeys(before, after).flatMap((id) => comparatorChanges(id, own(before, id), own(after, id)));
  });
}

function fixedComparators(view: SamplePlan) {
  return Object.fromEntries(comparatorsOf(view).map((it) => [it.declared.id, fixedComparator(view, it)]));
}

/** The inputs that a plan declares public, and that could be a patient's. A reference or regions are nobody's. */
export function publishedInputs(plan: Plan): string[] {
  const impersonal = inputsInRoles(plan, ["reference_fasta", ...BED_ROLES]);
  return plan.data === "public" ? Object.keys(plan.inputs).filter((id) => !impersonal.includes(id)) : [];
}

/** The inputs of a public plan that only plans with patient data held before. */
export function disclosedInputs(before: readonly Plan[], head: Plan): string[] {
  const pins = (data: Plan["data"]) =>
    new Set(before.flatMap((plan) => (plan.data === data ? Object.values(plan.inputs).map((it) => it.sha256) : [])));
  const [open, restricted] = [pins("public"), pins(undefined)];
  return publishedInputs(head).filter((id) => restricted.has(pinOf(head, id)) && !open.has(pinOf(head, id)));
}

/**
 * Names one set of changes, so that accepting it accepts no other. Without `head`, the plan is deleted.
 * `others` are the hashes of changed files that the plans' fixed parts do not pin.
 */
export function changeDigest(base: Plan | string, head?: Plan, others: readonly string[] = []): Digest {
  return digestOf({
    base: typeof base === "string" ? base : fixedPart(base),
    head: head ? fixedPart(head) : null,
    others,
  });
}

function fixedPart(plan: Plan) {
  const { $schema: _, inputs, comparators: __, samples, ...fields } = plan;
  const comparators = comparatorsOf(plan);
  const callsets = comparators.flatMap(({ callsetInputs }) => callsetInputs);
  const otherUses = [
    ...inputsInRoles(plan),
    ...[...allCommands(plan), ...workflowsOf(comparators)].flatMap(({ inputs }) => inputs),
    ...truthSideInputs(plan).keys(),
    plan.gate?.baseline,
  ];
  const isOnlyCallset = (id: string) => callsets.includes(id) && !otherUses.includes(id);
  const pins = Object.entries(inputs)
    .filter(([id]) => !isOnlyCallset(id))
    .map(([id, input]) => [id, pinsOf(input)] as const);
  // To state a default, or to leave it out, changes nothing.
  const defaults = { analysis_policy: ANALYSIS_POLICY, bindings: withDefaults(plan.bindings) };
  return {
    fields: { ...fields, ...defaults },
    inputs: Object.fromEntries(pins),
    samples,
    comparators: samples ? samplePlans(plan).map(fixedComparators) : fixedComparators(samplePlans(plan)[0]),
  };
}

function inputName(plan: Plan, id: string): string {
  const role = Object.keys(ROLE_NAMES).find((name) => inputsInRoles(plan, [name]).includes(id));
  const name = truthSideInputs(plan).get(id) ?? own(ROLE_NAMES, role ?? "");
  const whose = samplesWith(plan, id);
  return name ? `${name}${whose} (input ${quote(id)})` : `the input ${quote(id)}${whose}`;
}
