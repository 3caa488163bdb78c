import { basename } from "node:path";
import { own } from "../../core/text.ts";
import type { SampleComparator } from "../comparators/comparator.ts";
import { comparatorsOf } from "../comparators/index.ts";
import { BED_ROLES, boundInputs, strataOf, strataTableOf } from "./bindings.ts";
import { evaluatorCommands, type ToolCommand } from "./commands.ts";
import { fileId, filesOfInput, type InputFile } from "./files.ts";
import type { PlanDocument } from "./read.ts";
import { type SamplePlan, samplePlans } from "./samples.ts";
import type { Bindings, Builtin, Evaluator } from "./schema.ts";

/** One truth with its regions, and the comparators that are measured against it. */
export interface Sample {
  /** Absent in a plan without `samples`. */
  id?: string;
  group?: string;
  /** The plan as it reads for this sample. */
  plan: SamplePlan;
  bindings: Bindings;
  comparators: SampleComparator[];
  /** Absent when the evaluator is the built-in one. */
  evaluator?: ToolCommand<Evaluator>;
}

/** A plan with its defaults filled in and its parts worked out. `value` stays as written, since digests cover it. */
export interface ResolvedPlan extends PlanDocument {
  data: "public" | "restricted";
  assembly: string;
  /** The input that is the reference. */
  reference: string;
  /** Each input, followed by its sidecars. */
  inputs: ReadonlyMap<string, [InputFile, ...InputFile[]]>;
  samples: [Sample, ...Sample[]];
  /** Those of every sample. */
  comparators: SampleComparator[];
  evaluators: ToolCommand<Evaluator>[];
  /** The built-in evaluator's options, unless a tool evaluates. */
  builtin?: Builtin;
  /** The file ID of each stratification. */
  strata: ReadonlyMap<string, string>;
}

export function resolvePlan(document: PlanDocument): ResolvedPlan {
  const { value } = document;
  const [first, ...others] = samplePlans(value);
  const samples: ResolvedPlan["samples"] = [sampleOf(first), ...others.map(sampleOf)];
  const reference = value.bindings.reference_fasta;
  const strata = strataOf(value);
  const beds = new Set([...samples.flatMap(bedInputs), ...strata.map(({ input }) => input)]);
  const table = strataTableOf(value);
  const formatOf = (id: string) =>
    id === reference ? "fasta" : id === table ? "strata" : beds.has(id) ? "bed" : undefined;
  return {
    ...document,
    data: value.data ?? "restricted",
    assembly: value.assembly ?? basename(own(value.inputs, reference)?.path ?? reference),
    reference,
    inputs: new Map(Object.entries(value.inputs).map(([id, input]) => [id, filesOfInput(id, input, formatOf(id))])),
    samples,
    comparators: samples.flatMap(({ comparators }) => comparators),
    evaluators: samples.flatMap(({ evaluator }) => evaluator ?? []),
    builtin: "builtin" in value.evaluation ? value.evaluation : undefined,
    strata: new Map(strata.map(({ name, pinAt }) => [name, fileId(pinAt)])),
  };
}

function sampleOf(plan: SamplePlan): Sample {
  const { id, group } = plan.sample ?? {};
  return {
    id,
    group,
    plan,
    bindings: plan.bindings,
    comparators: comparatorsOf(plan),
    evaluator: evaluatorCommands(plan)[0],
  };
}

/** The effective BED, if the plan has one, and those that it is the intersection of. */
export function bedInputs(sample: Sample): string[] {
  return BED_ROLES.flatMap((role) => boundInputs(sample, role));
}

/** The files of some inputs, with their sidecars. */
export function inputFiles({ inputs }: ResolvedPlan, ids: Iterable<string> = inputs.keys()): InputFile[] {
  return [...new Set(ids)].flatMap((id) => inputs.get(id) ?? []);
}
