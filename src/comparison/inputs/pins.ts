import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { formatCount, own, quote, some } from "../../core/text.ts";
import { unpinnedSidecars } from "../../files/sidecars.ts";
import type { Bed } from "../../formats/bed.ts";
import { contigProblems, proofProblems } from "../../formats/bed-proof.ts";
import { countBases, countIntervals } from "../../formats/regions.ts";
import { problem } from "../codes.ts";
import { BED_ROLES, boundInputs, strataOf, truthSideHashes } from "../plan/commands.ts";
import type { PlanDocument } from "../plan/read.ts";
import type { Input, Plan } from "../plan/schema.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { Journal } from "../run/journal.ts";
import type { Run } from "../run/run.ts";
import { type Format, pinProblems, type ReadFile, readNeeds, requireParsed } from "./read.ts";
import { type Need, needsOf } from "./selection.ts";

export function formatOf(plan: Plan, { kind, input = "" }: Need): Format | undefined {
  if (kind !== "input") return undefined;
  if (input === plan.bindings.reference_fasta) return "fasta";
  if (strataOf(plan).some(([, id]) => id === input)) return "bed";
  return BED_ROLES.some((role) => boundInputs(plan, role).includes(input)) ? "bed" : undefined;
}

/** A plan's input as it was read, where it is in the run's scope. */
export function inputFile({ plan, files }: Pick<Run, "plan" | "files">, id: string): ReadFile | undefined {
  return files.get(own(plan.value.inputs, id) as Input);
}

/** Every file in scope is the pinned one, and is protected from here on. */
export async function checkPins(run: Run): Promise<void> {
  const { host, plan, site, scope } = run;
  const needs = needsOf(plan.value, scope);
  const { files } = run;
  const format = (need: Need) => formatOf(plan.value, need);
  const read = async (part: Need[]) => {
    const found = await readNeeds(host, plan, site, part, format);
    for (const [pin, file] of found.files) files.set(pin, file);
    return found.problems;
  };
  const readBeds = async () => {
    const missing = await read(needs.filter((need) => format(need) === "bed"));
    // The reference and the reads take longer, and this thread would only wait for them.
    run.intersection = proveIntersection(run);
    return missing;
  };
  const problems = (await gather([read(needs.filter((need) => format(need) !== "bed")), readBeds()])).flat();
  failIfAny([...problems, ...pinProblems(plan, needs, files), ...slotAliases(run, needs)]);
  requireParsed(files);
  for (const { file, label, kind, input: id = "", at } of needs) {
    const { path, hashed } = files.get(file) as ReadFile;
    run.checkpoints.protect([{ label, path, ...hashed }]);
    if (kind !== "input") continue;
    run.journal.inputs.push({ id, sha256: hashed.sha256, size: hashed.size });
    for (const sidecar of unpinnedSidecars(file as Input, path)) {
      const message = `${quote(sidecar)} lies beside input ${quote(id)} and is not pinned, so no tool will see it.`;
      run.warnings.push(
        problem("sidecar_unpinned", message, { ...plan.locate(at), hint: "Run `benchlock pin` to add it." }),
      );
    }
  }
}

/** A slot has no pin for the plan's rules to hold against the truth's, so its bytes are held against them here. */
function slotAliases({ plan, files }: Run, needs: readonly Need[]): Problem[] {
  const hashes = truthSideHashes(plan.value);
  return needs.flatMap(({ file, label, at }) => {
    const twin = isSlot(file) && at[0] === "comparators" && hashes.get(files.get(file)?.hashed.sha256 ?? "");
    return twin ? [problem("truth_alias", `${label} has the same bytes as ${twin}.`, plan.locate(at))] : [];
  });
}

/** The contigs are the reference's, every BED lies on them, and the effective BED is the others' intersection. */
export function regionsProof(run: Pick<Run, "plan" | "scope" | "files" | "intersection">): Journal["regions"] {
  const { plan } = run;
  const contigs = inputFile(run, plan.value.bindings.reference_fasta)?.contigs;
  failIfAny([
    ...(contigs ? contigMismatches(plan, contigs) : []),
    ...[...new Set(bedsOf(run))].flatMap((bed) => (bed && contigs ? contigProblems(bed, contigs) : [])),
  ]);
  // Callers alone are not given the truth's side, so there the proof waits for the evaluation.
  if (!run.scope.inputs.includes(plan.value.bindings.effective_bed)) return null;
  const { problems, record } = (run.intersection ?? proveIntersection(run)) as Intersection;
  failIfAny(problems);
  return record;
}

export interface Intersection {
  problems: Problem[];
  record: Journal["regions"];
}

function bedsOf(run: Pick<Run, "plan" | "files">): (Bed | undefined)[] {
  return BED_ROLES.flatMap((role) => boundInputs(run.plan.value, role)).map((id) => inputFile(run, id)?.bed);
}

/** Undefined until every BED has been read. */
function proveIntersection(run: Pick<Run, "plan" | "files">): Intersection | undefined {
  const beds = bedsOf(run);
  if (beds.includes(undefined)) return undefined;
  const [effective, ...sources] = beds as [Bed, Bed, ...Bed[]];
  const record = {
    confident_bases: countBases(sources[0].regions),
    effective_bases: countBases(effective.regions),
    effective_intervals: countIntervals(effective.regions),
  };
  return { problems: proofProblems(effective, sources), record };
}

export function contigMismatches({ value, locate }: PlanDocument, actual: Map<string, number>): Problem[] {
  const declared = new Map(Object.entries(value.reference_contigs));
  const onlyIn = (a: Map<string, number>, b: Map<string, number>) =>
    [...a.keys()].filter((name) => !b.has(name)).map((name) => quote(name));
  const resized = [...declared]
    .filter(([name, length]) => actual.has(name) && actual.get(name) !== length)
    .map(
      ([name, length]) =>
        `${quote(name)} (${formatCount(length)} in the plan, ${formatCount(actual.get(name) ?? 0)} in the FASTA)`,
    );
  const faults = [
    ["Only in the plan", onlyIn(declared, actual)],
    ["Only in the FASTA", onlyIn(actual, declared)],
    ["Of another length", resized],
  ] as const;
  const text = faults.flatMap(([what, names]) => (names.length > 0 ? [` ${what}: ${some(names)}.`] : [])).join("");
  const details = {
    ...locate(["reference_contigs"], "name"),
    hint: "If this is the right reference, run `benchlock pin --update`.",
  };
  return text ? [problem("contigs_mismatch", `reference_contigs differs from the reference.${text}`, details)] : [];
}
