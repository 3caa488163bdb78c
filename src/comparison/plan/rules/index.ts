import { basename } from "node:path";
import { problem as coreProblem } from "../../../core/codes.ts";
import { distinctBy } from "../../../core/groups.ts";
import { formatPath, type JsonPath } from "../../../core/json.ts";
import { quote } from "../../../core/text.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { allCommands, comparatorOf } from "../../comparators/index.ts";
import { BED_ROLES, boundInputs, strataOf, strataTableOf } from "../bindings.ts";
import { evaluatorCommands } from "../commands.ts";
import { type SamplePlan, samplePlans } from "../samples.ts";
import type { Plan } from "../schema.ts";
import { commandFindings, toolPinFindings } from "./commands.ts";
import { type Finding, finding, identityOf } from "./finding.ts";
import { gateFindings, gateWarnings } from "./gate.ts";
import { outputFindings } from "./outputs.ts";
import { bindingAt, bindingFindings, twinFindings, unusedNameFindings } from "./samples.ts";
import { specificationFindings } from "./specification.ts";
import { strataFindings } from "./strata.ts";
import { truthAccessFindings } from "./truth-access.ts";

type Sound = (...path: JsonPath) => boolean;

/** Every rule that the schema cannot state. A part whose types are wrong is passed over; the schema reports it. */
export function planFindings(written: Plan, sound: Sound, unpinned: boolean): Finding[] {
  if (!sound("inputs") || !sound("bindings") || !sound("samples")) return [];
  const plan = {
    ...written,
    comparators: Array.isArray(written.comparators) ? written.comparators : [],
    evaluation: sound("evaluation") ? written.evaluation : { builtin: "allele-match" },
    gate: sound("gate") ? written.gate : undefined,
  };
  const whole = sound("comparators") && sound("evaluation");
  const soundComparators = (view: Plan) =>
    view.comparators.flatMap((declared, index) =>
      sound("comparators", index) ? [comparatorOf(view, declared, index)] : [],
    );
  const findings = [
    ...sidecarFindings(plan),
    ...bindingFindings(plan),
    ...samplePlans(plan).flatMap((view) => {
      const comparators = soundComparators(view);
      return [
        ...specificationFindings(view, comparators),
        ...regionFindings(plan, view),
        ...commandsFindings(plan, view, comparators),
        ...comparators.flatMap((comparator) => comparator.findings(unpinned)),
        ...(whole ? outputFindings(view, comparators) : []),
      ];
    }),
    ...strataFindings(plan, unpinned),
    ...gateFindings(plan),
    ...idFindings("samples", plan.samples ?? []),
    ...(whole
      ? [
          ...idFindings("comparators", plan.comparators),
          ...twinFindings(plan),
          ...unusedNameFindings(plan, soundComparators(plan)),
        ]
      : []),
    ...(whole && !unpinned ? allCommands(plan).flatMap(toolPinFindings) : []),
  ];
  return once(findings);
}

/** What one sample's comparators and evaluator break. They are kept from the truth of every sample of the `plan`. */
function commandsFindings(plan: Plan, view: SamplePlan, comparators: readonly Comparator[]): Finding[] {
  return [
    ...comparators.flatMap((comparator) =>
      comparator.commands.flatMap((command) => commandFindings(view, command, [comparator])),
    ),
    ...truthAccessFindings(plan, view, comparators),
    ...evaluatorCommands(view).flatMap((command) => commandFindings(view, command, comparators)),
  ];
}

/** A mistake in what the samples share is found for each of them. */
function once(findings: readonly Finding[]): Finding[] {
  return distinctBy(findings, ([at, { message }]) => [at, message]);
}

/** What is allowed, and is probably a mistake. */
export function planWarnings(plan: Plan): Finding[] {
  return once([...samplePlans(plan).flatMap(blindnessWarnings), ...gateWarnings(plan)]);
}

function blindnessWarnings(plan: Plan): Finding[] {
  return evaluatorCommands(plan).flatMap(({ words, at }) => {
    const given = words.map(({ text }) => text);
    const lacks = (role: string) =>
      !given.includes(`\${binding:${role}}`) &&
      !boundInputs(plan, role).some((id) => given.includes(`\${input:${id}}`));
    const absent = [
      ...(given.includes("${comparator:callset}") ? [] : ["${comparator:callset}"]),
      ...["truth_vcf", "effective_bed"].filter(lacks).map((role) => `\${binding:${role}}`),
    ];
    return absent.length > 0
      ? [finding(at, "evaluator_blind", `The evaluator is never given ${absent.join(" or ")}.`)]
      : [];
  });
}

/** Both kinds of id name files, also on disks that ignore case. */
function idFindings(field: "comparators" | "samples", named: readonly { id: string }[]): Finding[] {
  const ids = named.map(({ id }) => id.toLowerCase());
  return named.flatMap(({ id }, index) =>
    ids.indexOf(id.toLowerCase()) < index
      ? [finding([field, index, "id"], "id_duplicate", `Two ${field} are named ${quote(id)}.`)]
      : [],
  );
}

/** Each file is read once and in one format, so no BED can be the reference or the table under any name. */
function regionFindings(plan: Plan, view: SamplePlan): Finding[] {
  const table = strataTableOf(plan);
  const others = new Map([
    ...(table ? [[identityOf(plan, table), "the table of stratifications"] as const] : []),
    [identityOf(plan, plan.bindings.reference_fasta), "the reference FASTA"],
  ]);
  const beds = [
    ...BED_ROLES.filter((role) => role in view.bindings).flatMap((role) =>
      boundInputs(view, role).map((id) => [bindingAt(plan, view, role), identityOf(plan, id)] as const),
    ),
    ...strataOf(plan).flatMap(({ at, input, sha256 }) =>
      sha256 ? [[at, identityOf(plan, input, sha256)] as const] : [],
    ),
  ];
  return beds
    .filter(([, bed]) => others.has(bed))
    .map(([at, bed]) => [
      at,
      coreProblem("invalid_value", `${formatPath(at)} must be a BED, and is ${others.get(bed)}.`),
    ]);
}

function sidecarFindings({ inputs }: Plan): Finding[] {
  return Object.entries(inputs).flatMap(([id, input]) => {
    const names = [input, ...(input.sidecars ?? [])].map(({ path }) => basename(path));
    const message = `Input ${quote(id)} and its sidecars are placed in one folder, so their file names must differ.`;
    return new Set(names).size < names.length ? [finding(["inputs", id, "sidecars"], "sidecar_clash", message)] : [];
  });
}
