import { FILLED_BY_PIN } from "../../../core/schemas.ts";
import { own, quote } from "../../../core/text.ts";
import { strataOf, strataTableOf } from "../bindings.ts";
import type { Plan } from "../schema.ts";
import { type Finding, finding, inputFindings, missingField } from "./finding.ts";

const NOT_THE_TABLE = "has `beds`, and is not the evaluation's `strata_table`";

/** Each stratification has one name and one pinned BED, and a table of them is nothing else. */
export function strataFindings(plan: Plan, unpinned: boolean): Finding[] {
  const table = strataTableOf(plan);
  const strata = strataOf(plan);
  const stray = Object.keys(plan.inputs).filter((id) => id !== table && plan.inputs[id]?.beds);
  return [
    ...strata.flatMap(({ input, at }) => inputFindings(plan, [input], at)),
    ...strata
      .filter(({ name }, index) => strata.findIndex((it) => it.name === name) < index)
      .map(({ name, at }) => finding(at, "id_duplicate", `Two stratifications are named ${quote(name)}.`)),
    ...stray.map((id) => finding(["inputs", id, "beds"], "gate_form", `Input ${quote(id)} ${NOT_THE_TABLE}.`)),
    ...(table === undefined ? [] : tableFindings(plan, table, unpinned)),
  ];
}

function tableFindings(plan: Plan, id: string, unpinned: boolean): Finding[] {
  const input = own(plan.inputs, id);
  if (!input || input.beds || unpinned) return inputFindings(plan, [id], ["evaluation", "strata_table"]);
  return [missingField(["inputs", id, "beds"], FILLED_BY_PIN.hint, ["inputs", id])];
}
