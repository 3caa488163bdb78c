import type { JsonPath } from "../../../core/json.ts";
import { own, quote } from "../../../core/text.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { type Bound, boundInputs, truthSideHashes, truthSideInputs } from "../bindings.ts";
import { toolsOf } from "../commands.ts";
import type { Plan } from "../schema.ts";
import { isSlot } from "../tool-schema.ts";
import { type Finding, finding } from "./finding.ts";

const ALIAS_HINT = "A caller or callset may not use the truth, confident or effective file under any name.";

/** The roles whose default is on the truth's side, each with what to do instead. */
const DEFAULTED_ROLES = {
  callable_bed: "Bind `callable_bed` to regions that were made without the truth.",
  effective_bed: "Only the evaluator may read it.",
};

/** No caller is handed a truth-side file of any sample, and no callset is one: by name, through a binding, or as a copy. */
export function truthAccessFindings(plan: Plan, sample: Bound, comparators: readonly Comparator[]): Finding[] {
  const side = { names: truthSideInputs(plan), hashes: truthSideHashes(plan) };
  return comparators.flatMap((comparator) => accessFindings(plan, sample, side, comparator));
}

function accessFindings(
  plan: Plan,
  sample: Bound,
  { names, hashes }: Record<"names" | "hashes", Map<string, string>>,
  { declared, at, callsetInputs, commands, workflows, files }: Comparator,
): Finding[] {
  function alias(what: string, sha256: string | undefined, path: JsonPath): Finding[] {
    const twin = sha256 && hashes.get(sha256);
    return twin ? [finding(path, "truth_alias", `${what} has the same bytes as ${twin}.`, ALIAS_HINT)] : [];
  }

  function use(id: string, path: JsonPath): Finding[] {
    const input = own(plan.inputs, id);
    const message = `Comparator ${quote(declared.id)} uses input ${quote(id)}, which is ${names.get(id)}.`;
    if (names.has(id)) return [finding(path, "truth_exposed", message, "Only the evaluator may read it.")];
    return [
      ...alias(`Input ${quote(id)}`, input?.sha256, path),
      ...(input?.sidecars ?? []).flatMap(({ sha256 }) => alias(`A sidecar of input ${quote(id)}`, sha256, path)),
    ];
  }

  function useRole(role: string, path: JsonPath): Finding[] {
    const hint = own(sample.bindings, role) ? undefined : own(DEFAULTED_ROLES, role);
    if (!hint) return boundInputs(sample, role).flatMap((id) => use(id, path));
    const message = `Comparator ${quote(declared.id)} uses ${role}, which here comes from the confident regions.`;
    return [finding(path, "truth_exposed", message, hint)];
  }

  return [
    ...callsetInputs.flatMap((id) => use(id, [...at, "callset_input"])),
    ...[...commands, ...workflows]
      .flatMap(({ words }) => words)
      .flatMap(({ placeholder, at: path }) => {
        if (placeholder?.kind === "input") return use(placeholder.name, path);
        return placeholder?.kind === "binding" ? useRole(placeholder.name, path) : [];
      }),
    ...files.flatMap(({ label, sha256, at: path }) => alias(label, sha256, path)),
    ...toolsOf(commands).flatMap(({ tool: { executable, artifacts = {} }, at: path }) => [
      ...(isSlot(executable) ? [] : alias("The executable", executable.sha256, [...path, "executable"])),
      ...Object.entries(artifacts).flatMap(([name, { sha256 }]) =>
        alias(`Artifact ${quote(name)}`, sha256, [...path, "artifacts", name]),
      ),
    ]),
  ];
}
