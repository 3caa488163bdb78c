import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { canonicalJson, sha256 } from "../../core/digest.ts";
import type { JsonPath } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { sidecarsOf } from "../../files/sidecars.ts";
import { fileId, type PlanFile, planFile } from "../plan/files.ts";
import { inputFindings } from "../plan/rules/finding.ts";
import type { PlanView } from "../plan/samples.ts";
import type { Precomputed } from "../plan/schema.ts";
import { isSlot } from "../plan/tool-schema.ts";
import { keyOf, LAYOUT } from "../run/layout.ts";
import type { Means, Traits } from "./comparator.ts";

/** A callset that was made elsewhere: some of the plan's inputs, or the file in a slot. */
export function precomputedComparator(plan: PlanView, declared: Precomputed, at: JsonPath): Traits {
  const { id, callset_input: source, producer } = declared;
  const place = [...at, "callset_input"];
  const derivedPins = producer?.command
    ? [{ at: [...at, "producer", "command_sha256"], sha256: sha256(canonicalJson(producer.command)) }]
    : [];
  const common = { declaredVersion: producer && `${producer.name} ${producer.version}`, derivedPins };
  if (isSlot(source)) {
    // Each sample has a callset of its own, and so a slot of its own.
    const slot = keyOf({ id: source.slot, sample_id: plan.sample?.id });
    const file = {
      ...planFile("callset", `The callset of ${quote(id)}`, place, { slot }),
      id: keyOf({ id: fileId(place), sample_id: plan.sample?.id }),
    };
    return {
      ...common,
      origin: "slot",
      parts: [source.slot],
      files: [file],
      produce: (means) => keepSlot(means, id, file),
    };
  }
  const inputs = [source].flat();
  return {
    ...common,
    origin: "file",
    parts: inputs,
    callsetInputs: inputs,
    findings: () => inputFindings(plan, inputs, place),
    produce: async () => ({ outputs: [], files: [] }),
  };
}

/**
 * No plan pins a slot's callset, so the evidence keeps a copy, with its indexes. Of the file's name, which may be a
 * patient's, only the ending reaches the manifest.
 */
async function keepSlot(means: Means, id: string, file: PlanFile) {
  const { path, real } = means.locate(file);
  const callset = `${LAYOUT.slotCallsets}/${id}/callset${/(\.[a-z]{1,5})?(\.b?gz)?$/.exec(basename(path))?.[0]}`;
  const indexes = sidecarsOf(path)
    .filter((index) => index.startsWith(path))
    .map((index) => ({ role: "index", source: realpathSync(index), path: callset + index.slice(path.length) }));
  const copies = [{ role: "callset", source: real, path: callset }, ...indexes];
  const outputs = await means.keep(copies.map((copy) => ({ ...copy, by: "copy" })));
  return { outputs, files: outputs.filter(({ role }) => role === "callset").map(({ path }) => path) };
}
