import type { JsonPath } from "../../../core/json.ts";
import { quote } from "../../../core/text.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { comparatorsOf } from "../../comparators/index.ts";
import { evaluatorCommands } from "../commands.ts";
import { judgesAgreement, replicatePairs, type SamplePlan, samplePlans } from "../samples.ts";
import type { Plan } from "../schema.ts";
import { namesUsed } from "../tokens.ts";
import { type Finding, finding, identityOf, inputFindings, missingField } from "./finding.ts";

/** Where the plan binds a role for one of its samples. */
export function bindingAt({ samples = [] }: Plan, { sample }: SamplePlan, role: string): JsonPath {
  return sample?.bindings && role in sample.bindings
    ? ["samples", samples.indexOf(sample), "bindings", role]
    : ["bindings", role];
}

/** Every sample has a truth and its regions, and names only inputs. */
export function bindingFindings(plan: Plan): Finding[] {
  const holders = [
    { at: [], bindings: plan.bindings },
    ...(plan.samples ?? []).map(({ bindings = {} }, index) => ({ at: ["samples", index], bindings })),
  ];
  const unbound = samplePlans(plan).flatMap((view, index) =>
    ["truth_vcf", "confident_bed"]
      .filter((role) => !(role in view.bindings))
      .map((role) => missingField([...(view.sample ? ["samples", index] : []), "bindings", role])),
  );
  return [
    ...unbound,
    ...holders.flatMap(({ at, bindings }) =>
      Object.entries(bindings).flatMap(([role, ids]) =>
        inputFindings(plan, [ids ?? []].flat(), [...at, "bindings", role]),
      ),
    ),
    ...(plan.samples ?? []).flatMap(({ inputs = {}, must_detect }, index) => [
      ...Object.entries(inputs).flatMap(([name, id]) => inputFindings(plan, [id], ["samples", index, "inputs", name])),
      ...inputFindings(plan, must_detect ? [must_detect] : [], ["samples", index, "must_detect"]),
    ]),
  ];
}

/**
 * A name that a sample gives and nothing uses is misspelt, and that sample would be called from the plan's own input of
 * the right name. `written` are the comparators before any sample has renamed their inputs.
 */
export function unusedNameFindings(plan: Plan, written: readonly Comparator[]): Finding[] {
  const used = [
    ...written.flatMap(({ callsetInputs, analysisInputs }) => [...callsetInputs, ...analysisInputs]),
    ...[...written.flatMap(({ commands }) => commands), ...evaluatorCommands(plan)].flatMap(({ words }) =>
      namesUsed(words, "input"),
    ),
  ];
  const hint =
    "These are the names in `${input:NAME}` and `callset_input`. A sample's truth and regions go in its `bindings`.";
  return (plan.samples ?? []).flatMap(({ id, inputs = {} }, index) =>
    Object.keys(inputs)
      .filter((name) => !used.includes(name))
      .map((name) => {
        const message = `The sample ${quote(id)} says what ${quote(name)} means, and no comparator or evaluator uses that name.`;
        return finding(["samples", index, "inputs", name], "sample_input_unused", message, hint);
      }),
  );
}

/** Two replicates of the same data agree whatever the caller does, so a threshold on that could not fail. */
export function twinFindings(plan: Plan): Finding[] {
  const dataOf = ({ declared, callsetInputs, analysisInputs }: Comparator) =>
    String([declared.sample, ...[...callsetInputs, ...analysisInputs].map((id) => identityOf(plan, id))]);
  const samples = samplePlans(plan).map((view, index) => ({ ...view.sample, index, comparators: comparatorsOf(view) }));
  return replicatePairs(samples).flatMap(({ group, first, second }) =>
    first.comparators.flatMap((ours, index) => {
      const [{ id }, theirs] = [ours.declared, second.comparators[index]];
      const judged = judgesAgreement(plan, group, id);
      if (!judged || ours.origin === "slot" || !theirs || dataOf(ours) !== dataOf(theirs)) return [];
      const message = `${quote(id)} has the same inputs for the replicates ${first.id} and ${second.id}, so their agreement measures nothing.`;
      const hint = "Give each replicate its own reads or callset in its `inputs`.";
      return [finding(["samples", second.index], "gate_form", message, hint)];
    }),
  );
}
