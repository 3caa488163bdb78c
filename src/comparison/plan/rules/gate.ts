import type { JsonPath } from "../../../core/json.ts";
import { quote, some } from "../../../core/text.ts";
import { fractionBins, POOL, UNKNOWN_FRACTION, ZYGOSITY_BINS } from "../../../scoring/bins.ts";
import { misplacedOptions } from "../../../scoring/matchers/own-options.ts";
import { MATCHER_TRAITS } from "../../../scoring/matchers/traits.ts";
import { matcherOf } from "../../../scoring/options.ts";
import type { ThresholdFields } from "../../../scoring/thresholds.ts";
import { strataOf } from "../bindings.ts";
import { evaluatorCommands } from "../commands.ts";
import { replicatePairs } from "../samples.ts";
import type { Plan } from "../schema.ts";
import { type Finding, finding, inputFindings, roleFindings } from "./finding.ts";

/** The evaluation and the gate name only what the plan declares, and ask only for what the evaluator can give. */
export function gateFindings(plan: Plan): Finding[] {
  const { evaluation, gate } = plan;
  const findings = [
    ...(["must_detect", "baseline"] as const).flatMap((field) =>
      inputFindings(plan, gate?.[field] ? [gate[field]] : [], ["gate", field]),
    ),
    ...evaluatorCommands(plan).flatMap((command) =>
      command.fields.scores ? roleFindings(command, command.fields.scores.output, [...command.at, "scores"]) : [],
    ),
  ];
  if ("builtin" in evaluation && evaluation.af_bins && !evaluation.af_field)
    findings.push(finding(["evaluation", "af_bins"], "gate_form", "`af_bins` needs an `af_field`."));
  for (const { option, takers } of "builtin" in evaluation ? misplacedOptions(matcherOf(evaluation), evaluation) : []) {
    const builtins = takers.map((it) => `\`"builtin": "${it}-match"\``).join(" or ");
    findings.push(finding(["evaluation", option], "gate_form", `\`${option}\` needs ${builtins}.`));
  }
  const lists = [
    ...(gate?.must_detect ? [["gate"]] : []),
    ...(plan.samples ?? []).flatMap(({ must_detect }, index) => (must_detect ? [["samples", index]] : [])),
  ];
  const needsOutcomes = "`must_detect` needs the built-in evaluator's outcome of each allele.";
  for (const at of "builtin" in evaluation ? [] : lists)
    findings.push(finding([...at, "must_detect"], "gate_form", needsOutcomes));
  return findings;
}

/** What is sure to fail the gate. The run is still sound, and another policy may judge it. */
export function gateWarnings(plan: Plan): Finding[] {
  const { evaluation, gate } = plan;
  if (!gate) return [];
  const warn = (at: JsonPath, why: string) => finding(at, "gate_cannot_pass", `The gate cannot pass: ${why}.`);
  if (!("builtin" in evaluation || evaluation.scores))
    return [
      warn(["evaluation"], 'the evaluation declares no `scores`, such as {"format": "hap.py", "output": "summary"}'),
    ];
  if (gate.thresholds.length === 0) return [warn(["gate", "thresholds"], "it has no threshold")];
  return gate.thresholds.flatMap((threshold, index) => {
    const why = whyUnmeasured(plan, threshold);
    return why ? [warn(["gate", "thresholds", index], why)] : [];
  });
}

function whyUnmeasured(plan: Plan, threshold: ThresholdFields): string | undefined {
  const { callset, sample, group, type, metric, stratum = "all" } = threshold;
  const { evaluation, comparators, samples = [] } = plan;
  if (callset && !comparators.some(({ id }) => id === callset)) return `no comparator is named ${quote(callset)}`;
  if (sample && !samples.some(({ id }) => [id, POOL].includes(sample))) return `no sample is named ${quote(sample)}`;
  if (metric === "agreement" && !replicatePairs(samples).some((it) => it.group === (group ?? it.group)))
    return `no two samples share ${group ? `the group ${quote(group)}` : "a `group`"}`;
  if (metric === "detection_limit" && !("builtin" in evaluation && evaluation.af_field))
    return "a limit of detection needs the built-in evaluator's `af_field`";
  if (!("builtin" in evaluation)) {
    const totalOnly =
      metric !== "agreement" && evaluation.scores?.format === "vcfeval" && (type !== "all" || stratum !== "all");
    return totalOnly ? 'vcfeval\'s summary has only the type and stratum "all"' : undefined;
  }
  const { kind, countsRecords } = MATCHER_TRAITS[matcherOf(evaluation)];
  const [bins, fractions] = [kind.bins(evaluation).names, fractionBins(evaluation).names];
  const zygosities = countsRecords ? ZYGOSITY_BINS : [];
  const strata = ["all", ...bins, ...zygosities, ...fractions, ...strataOf(plan).map(({ name }) => name)];
  if (!strata.includes(stratum) && !(evaluation.af_field && stratum === UNKNOWN_FRACTION))
    return `no stratum is named ${quote(stratum)}; there are ${some(strata, 20)}`;
  if (bins.includes(stratum) && type !== kind.binned)
    return `${stratum.split(":")[0]} bins have only the type "${kind.binned}"`;
  if (!kind.types.includes(type) && !(type === "all" && stratum === "all"))
    return `${evaluation.builtin} has no row of the type "${type}" there; its types are ${some([...kind.types], 3)}`;
  return stratum.startsWith("af:") && metric !== "recall" ? "allele-fraction bins have only recall" : undefined;
}
