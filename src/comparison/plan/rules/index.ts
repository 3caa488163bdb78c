import { basename } from "node:path";
import { problem as coreProblem } from "../../../core/codes.ts";
import { formatPath, type JsonPath } from "../../../core/json.ts";
import { own, quote } from "../../../core/text.ts";
import { problem } from "../../codes.ts";
import { allCommands, comparatorOf } from "../../comparators/index.ts";
import { BED_ROLES, boundInputs, strataOf } from "../bindings.ts";
import { evaluatorCommands } from "../commands.ts";
import type { Plan } from "../schema.ts";
import { commandFindings, toolPinFindings } from "./commands.ts";
import { type Finding, inputFindings } from "./finding.ts";
import { gateFindings, gateWarnings } from "./gate.ts";
import { outputFindings } from "./outputs.ts";
import { specificationFindings } from "./specification.ts";
import { truthAccessFindings } from "./truth-access.ts";

type Sound = (...path: JsonPath) => boolean;

/** Every rule that the schema cannot state. A part whose types are wrong is passed over; the schema reports it. */
export function planFindings(written: Plan, sound: Sound, unpinned: boolean): Finding[] {
  if (!sound("inputs") || !sound("bindings")) return [];
  const plan = {
    ...written,
    evaluation: sound("evaluation") ? written.evaluation : { builtin: "allele-match" },
    gate: sound("gate") ? written.gate : undefined,
  };
  const whole = sound("comparators") && sound("evaluation");
  const comparators = (Array.isArray(plan.comparators) ? plan.comparators : []).flatMap((declared, index) =>
    sound("comparators", index) ? [comparatorOf(plan, declared, index)] : [],
  );
  return [
    ...sidecarFindings(plan),
    ...specificationFindings(plan, comparators),
    ...regionFindings(plan),
    ...Object.keys(plan.bindings).flatMap((role) => inputFindings(plan, boundInputs(plan, role), ["bindings", role])),
    ...comparators.flatMap((comparator) => [
      ...comparator.commands.flatMap((command) => commandFindings(plan, command, [comparator])),
      ...truthAccessFindings(plan, comparator),
      ...comparator.findings(),
    ]),
    ...evaluatorCommands(plan).flatMap((command) => commandFindings(plan, command, comparators)),
    ...gateFindings(plan),
    ...(whole ? [...idFindings(plan), ...outputFindings(plan, comparators)] : []),
    ...(whole && !unpinned ? allCommands(plan).flatMap(toolPinFindings) : []),
  ];
}

/** What is allowed, and is probably a mistake. */
export function planWarnings(plan: Plan): Finding[] {
  return [...blindnessWarnings(plan), ...gateWarnings(plan)];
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
      ? [[at, problem("evaluator_blind", `The evaluator is never given ${absent.join(" or ")}.`)]]
      : [];
  });
}

function idFindings({ comparators }: Plan): Finding[] {
  const ids = comparators.map(({ id }) => id.toLowerCase());
  return comparators.flatMap(({ id }, index): Finding[] =>
    ids.indexOf(id.toLowerCase()) < index
      ? [[["comparators", index, "id"], problem("id_duplicate", `Two comparators are named ${quote(id)}.`)]]
      : [],
  );
}

/** Each file is read once and in one format, so no BED can be the reference under any name. */
function regionFindings(plan: Plan): Finding[] {
  const identity = (id: string) => /^[0-9a-f]{64}$/.exec(own(plan.inputs, id)?.sha256 ?? "")?.[0] ?? id;
  const beds = [
    ...BED_ROLES.filter((role) => role in plan.bindings).flatMap((role) =>
      boundInputs(plan, role).map((id) => [["bindings", role], id] as const),
    ),
    ...strataOf(plan).map(([name, id]) => [["evaluation", "strata", name], id] as const),
  ];
  return beds
    .filter(([, id]) => identity(id) === identity(plan.bindings.reference_fasta))
    .map(([at]) => [at, coreProblem("invalid_value", `${formatPath(at)} must be a BED, and is the reference FASTA.`)]);
}

function sidecarFindings({ inputs }: Plan): Finding[] {
  return Object.entries(inputs).flatMap(([id, input]): Finding[] => {
    const names = [input, ...(input.sidecars ?? [])].map(({ path }) => basename(path));
    const message = `Input ${quote(id)} and its sidecars are placed in one folder, so their file names must differ.`;
    return new Set(names).size < names.length ? [[["inputs", id, "sidecars"], problem("sidecar_clash", message)]] : [];
  });
}
