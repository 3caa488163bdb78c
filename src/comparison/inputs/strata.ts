import type { Problem } from "../../core/problems.ts";
import { own, quote, some } from "../../core/text.ts";
import type { Bed } from "../../formats/bed.ts";
import { problem } from "../codes.ts";
import { strataTableOf } from "../plan/bindings.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import type { PinnedInputs } from "./pinned-inputs.ts";

/** Each stratification's BED, by its name. */
export function strataBeds({ strata }: ResolvedPlan, pinned: PinnedInputs): Map<string, Bed> {
  return new Map([...strata].map(([name, id]) => [name, pinned.bedFile(id)]));
}

/** The BEDs that the plan pins with its table are those that the table lists. */
export function strataMismatches({ value, locate }: ResolvedPlan, pinned: PinnedInputs): Problem[] {
  const id = strataTableOf(value);
  if (id === undefined || !pinned.hasInput(id)) return [];
  const listed = new Map(pinned.input(id).listed?.map(({ name, path }) => [name, path]));
  const beds = own(value.inputs, id)?.beds ?? {};
  const differing = [...new Set([...listed.keys(), ...Object.keys(beds)])]
    .filter((name) => listed.get(name) !== own(beds, name)?.path)
    .map((name) => quote(name));
  const message = `The \`beds\` of input ${quote(id)} differ from its table's lines in ${some(differing)}.`;
  const details = {
    ...locate(["inputs", id], "name"),
    hint: "If the table is right, run `benchlock pin --update PLAN`.",
  };
  return differing.length > 0 ? [problem("strata_mismatch", message, details)] : [];
}
