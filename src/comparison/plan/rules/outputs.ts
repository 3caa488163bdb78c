import type { JsonPath } from "../../../core/json.ts";
import { parentsOf } from "../../../core/paths.ts";
import { quote } from "../../../core/text.ts";
import type { Comparator } from "../../comparators/comparator.ts";
import { RESERVED_PATHS, workflowPath } from "../../run/layout.ts";
import { evaluatorCommands, forComparator, outputsFor } from "../commands.ts";
import type { Plan } from "../schema.ts";
import { type Finding, finding } from "./finding.ts";

/** Evidence must also unpack on disks that ignore case and normalise accents. */
const fold = (path: string): string => path.normalize().toLowerCase();

/** Every output of every comparator has a path of its own. */
export function outputFindings(plan: Plan, comparators: readonly Comparator[]): Finding[] {
  const workflows = comparators.flatMap((it) => it.workflows).map(({ id }) => workflowPath(id));
  const files = new Set([...RESERVED_PATHS, ...workflows].map(fold));
  const folders = new Set([...files].flatMap(parentsOf));
  const findings = new Map<string, Finding>();
  const evaluators = evaluatorCommands(plan);
  const ids = new Map(comparators.map((comparator) => [fold(comparator.declared.id), comparator]));
  for (const comparator of ids.values()) {
    for (const command of [...comparator.commands, ...evaluators]) {
      for (const [role, path] of outputsFor(command, comparator.declared.id)) {
        const at = [...command.at, "outputs", role];
        const key = fold(path);
        const taken = files.has(key) || folders.has(key) || parentsOf(key).some((parent) => files.has(parent));
        const found = templateFindings(path, at)[0] ?? (taken ? clash(path, at) : undefined);
        if (found && !findings.has(at.join())) findings.set(at.join(), found);
        files.add(key);
        for (const parent of parentsOf(key)) folders.add(parent);
      }
    }
  }
  const prefixes = evaluators.flatMap(({ fields: { output_prefix = "" }, at }) =>
    templateFindings(forComparator(output_prefix, "id"), [...at, "output_prefix"]),
  );
  return [...findings.values(), ...prefixes];
}

function templateFindings(path: string, at: JsonPath): Finding[] {
  if (!/\$\{|[*?]/.test(path)) return [];
  const hint = "Name each file in full. Only ${comparator:id} may stand in an output's path.";
  return [finding(at, "placeholder_not_allowed", `The output ${quote(path)} holds a placeholder or a wildcard.`, hint)];
}

function clash(path: string, at: JsonPath): Finding {
  const hint = `Put \${comparator:id} in an evaluator's paths, and keep clear of ${RESERVED_PATHS.join(", ")}.`;
  return finding(at, "output_clash", `The output path ${quote(path)} is already taken.`, hint);
}
