import type { JsonPath } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { toolCommand } from "../plan/commands.ts";
import { type Finding, finding, roleFindings } from "../plan/rules/finding.ts";
import type { Caller, Plan } from "../plan/schema.ts";
import { namesUsed } from "../plan/tokens.ts";
import type { Traits } from "./comparator.ts";

/** A caller: a tool's steps write the callset. */
export function toolComparator(plan: Plan, declared: Caller, at: JsonPath): Traits {
  const command = toolCommand(plan, "caller", declared, at);
  const roles = declared.callset ?? ["callset"];
  const used = namesUsed(command.words, "input");
  const analysisInputs = declared.analysis_inputs ?? used;
  return {
    origin: "execute",
    parts: roles,
    analysisInputs,
    commands: [command],
    findings: () => [
      ...roles.flatMap((role) => roleFindings(command, role, [...at, "outputs"])),
      ...analysisInputFindings(analysisInputs, used, [...at, "analysis_inputs"]),
    ],
    async produce(means) {
      const outputs = await means.run(command);
      const callset = roles.flatMap((role) => outputs.filter((output) => output.role === role));
      return { outputs, files: callset.map(({ path }) => path) };
    },
  };
}

function analysisInputFindings(listed: string[], used: string[], at: JsonPath): Finding[] {
  const faults = [
    ...used.filter((id) => !listed.includes(id)).map((id) => `lacks ${quote(id)}, which the argv uses`),
    ...listed.filter((id) => !used.includes(id)).map((id) => `lists ${quote(id)}, which the argv does not use`),
    ...listed.filter((id, index) => listed.indexOf(id) < index).map((id) => `lists ${quote(id)} twice`),
  ];
  const hint = `Make it ${JSON.stringify(used)}.`;
  return faults.map((fault) => finding(at, "analysis_inputs_mismatch", `analysis_inputs ${fault}.`, hint));
}
