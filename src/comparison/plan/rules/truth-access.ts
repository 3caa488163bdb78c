import type { JsonPath } from "../../../core/json.ts";
import { own, quote } from "../../../core/text.ts";
import { problem } from "../../codes.ts";
import {
  boundInputs,
  callerJob,
  callsetInputs,
  jobWords,
  toolsOf,
  truthSideHashes,
  truthSideInputs,
} from "../commands.ts";
import type { Caller, Comparator, Plan } from "../schema.ts";
import { namesUsed } from "../tokens.ts";
import { isSlot } from "../tool-schema.ts";
import type { Finding } from "./finding.ts";

const ALIAS_HINT = "A caller or callset may not use the truth, confident or effective file under any name.";

/** No caller is handed a truth-side file, and no callset is one: by name, through a binding, or as a copy. */
export function truthAccessFindings(plan: Plan, comparator: Comparator, at: JsonPath): Finding[] {
  const names = truthSideInputs(plan);
  const hashes = truthSideHashes(plan);

  function alias(what: string, sha256: string | undefined, path: JsonPath): Finding[] {
    const twin = sha256 && hashes.get(sha256);
    return twin ? [[path, problem("truth_alias", `${what} has the same bytes as ${twin}.`, { hint: ALIAS_HINT })]] : [];
  }

  function use(id: string, path: JsonPath): Finding[] {
    const input = own(plan.inputs, id);
    const message = `Comparator ${quote(comparator.id)} uses input ${quote(id)}, which is ${names.get(id)}.`;
    if (names.has(id)) return [[path, problem("truth_exposed", message, { hint: "Only the evaluator may read it." })]];
    return [
      ...alias(`Input ${quote(id)}`, input?.sha256, path),
      ...(input?.sidecars ?? []).flatMap(({ sha256 }) => alias(`A sidecar of input ${quote(id)}`, sha256, path)),
    ];
  }

  if (comparator.mode === "precomputed")
    return callsetInputs(comparator).flatMap((id) => use(id, [...at, "callset_input"]));
  const job = callerJob(plan, comparator);
  return [
    ...jobWords(job).flatMap(({ placeholder, at: path }) => {
      if (placeholder?.kind === "input") return use(placeholder.name, path);
      return placeholder?.kind === "binding" ? boundInputs(plan, placeholder.name).flatMap((id) => use(id, path)) : [];
    }),
    ...toolsOf(job).flatMap(({ tool: { executable, artifacts = {} }, at: path }) => [
      ...(isSlot(executable) ? [] : alias("The executable", executable.sha256, [...path, "executable"])),
      ...Object.entries(artifacts).flatMap(([name, { sha256 }]) =>
        alias(`Artifact ${quote(name)}`, sha256, [...path, "artifacts", name]),
      ),
    ]),
    ...analysisInputFindings(comparator, namesUsed(jobWords(job), "input"), [...at, "analysis_inputs"]),
  ];
}

function analysisInputFindings({ analysis_inputs: listed }: Caller, used: string[], at: JsonPath): Finding[] {
  const faults = [
    ...used.filter((id) => !listed.includes(id)).map((id) => `lacks ${quote(id)}, which the argv uses`),
    ...listed.filter((id) => !used.includes(id)).map((id) => `lists ${quote(id)}, which the argv does not use`),
    ...listed.filter((id, index) => listed.indexOf(id) < index).map((id) => `lists ${quote(id)} twice`),
  ];
  const hint = `Make it ${JSON.stringify(used)}.`;
  return faults.map((fault) => [at, problem("analysis_inputs_mismatch", `analysis_inputs ${fault}.`, { hint })]);
}
