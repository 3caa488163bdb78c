import type { Sha256 } from "../../core/digest.ts";
import type { JsonPath } from "../../core/json.ts";
import { own } from "../../core/text.ts";
import { samplePlans } from "./samples.ts";
import type { Input, Plan, Sealable } from "./schema.ts";

const SOURCE_ROLES = ["confident_bed", "callable_bed", "assay_target_bed"];
export const BED_ROLES = ["effective_bed", ...SOURCE_ROLES];

/** A plan, or one of its samples. */
export type Bound = Pick<Plan, "bindings">;

/** The inputs behind a binding: none for an unknown or unset role, several for a truth of several files. */
export function boundInputs({ bindings }: Bound, role: string): string[] {
  return [own<string | string[] | null | undefined>(withDefaults(bindings), role) ?? []].flat();
}

export function withDefaults(bindings: Plan["bindings"]): Plan["bindings"] {
  return { callable_bed: bindings.confident_bed, ...bindings };
}

/** The roles that `${binding:ROLE}` may name. The effective regions are there whether or not an input holds them. */
export function boundRoles(bound: Bound): string[] {
  const roles = Object.keys(withDefaults(bound.bindings)).filter((role) => boundInputs(bound, role).length > 0);
  return [...new Set([...roles, "effective_bed"])];
}

/** The BEDs that the effective regions are the intersection of, the confident one first. */
export function sourceBeds(bound: Bound): string[] {
  return [...new Set(SOURCE_ROLES.flatMap((role) => boundInputs(bound, role)))];
}

/** The inputs whose bytes decide the effective regions. */
export function regionInputs(bound: Bound): string[] {
  return bound.bindings.effective_bed ? [bound.bindings.effective_bed] : sourceBeds(bound);
}

export interface Stratum {
  name: string;
  /** The BED, or the table that lists it. */
  input: string;
  /** Where the plan names it. */
  at: JsonPath;
  /** Where the plan pins its BED. */
  pinAt: JsonPath;
  /** Absent only in a plan that the rules reject, or that is not pinned yet. */
  sha256?: Sha256;
}

export function strataTableOf({ evaluation }: Plan): string | undefined {
  return "builtin" in evaluation ? evaluation.strata_table : undefined;
}

/** Those of the table, and then those that are inputs of their own. */
export function strataOf(plan: Plan): Stratum[] {
  const { evaluation, inputs } = plan;
  const table = strataTableOf(plan) ?? "";
  const listed = Object.entries(own(inputs, table)?.beds ?? {}).map(([name, { sha256 }]) => {
    const at = ["inputs", table, "beds", name];
    return { name, input: table, at, pinAt: at, sha256 };
  });
  const named = Object.entries(("builtin" in evaluation && evaluation.strata) || {}).map(([name, input]) => {
    const at = ["evaluation", "strata", name];
    return { name, input, at, pinAt: ["inputs", input], sha256: own(inputs, input)?.sha256 };
  });
  return [...listed, ...named];
}

/** The files that are pinned with an input, each with its place there: its sidecars, and the BEDs that it lists. */
export function companionsOf({ sidecars = [], beds = {} }: Partial<Input> = {}): [at: JsonPath, file: Sealable][] {
  return [
    ...sidecars.map((file, index): [JsonPath, Sealable] => [["sidecars", index], file]),
    ...Object.entries(beds).map(([name, file]): [JsonPath, Sealable] => [["beds", name], file]),
  ];
}

/** All that decides what an input holds. A listed BED's name does too, since rows and thresholds go by it. */
export function pinsOf({ sha256, sidecars = [], beds }: Partial<Input> = {}): (string | undefined)[] {
  const listed = Object.entries(beds ?? {})
    .map(([name, bed]) => `${name} ${bed.sha256}`)
    .sort();
  return [sha256, ...sidecars.map((it) => it.sha256), ...listed];
}

/** The inputs that any sample has in these roles, or in any role. */
export function inputsInRoles(plan: Plan, roles?: readonly string[]): string[] {
  const bound = samplePlans(plan).flatMap((view) =>
    (roles ?? Object.keys(view.bindings)).flatMap((role) => boundInputs(view, role)),
  );
  return [...new Set(bound)];
}

/** The inputs that would tell a caller the answer for any sample, each with what it is. */
export function truthSideInputs(plan: Plan): Map<string, string> {
  const table = strataTableOf(plan);
  const roles = {
    effective_bed: "the effective regions",
    confident_bed: "the confident regions",
    truth_vcf: "the truth",
  };
  const views = [plan, ...samplePlans(plan)];
  return new Map([
    ...strataOf(plan).map(({ input }) => [input, "a stratification"] as const),
    ...(table ? [[table, "the table of stratifications"] as const] : []),
    ...views.flatMap(({ gate }) => (gate?.must_detect ? [[gate.must_detect, "the must-detect list"] as const] : [])),
    ...Object.entries(roles).flatMap(([role, what]) =>
      views.flatMap((view) => boundInputs(view, role)).map((id) => [id, what] as const),
    ),
  ]);
}

/** The hashes of the truth-side inputs and their companions, each with what it is. */
export function truthSideHashes(plan: Plan): Map<string, string> {
  return new Map(
    [...truthSideInputs(plan)].flatMap(([id, what]) => {
      const input = own(plan.inputs, id);
      const companions = companionsOf(input).map(
        ([[field], { sha256 }]) => [sha256, `${field === "beds" ? "a BED in" : "an index of"} ${what}`] as const,
      );
      return input
        ? [...companions, [input.sha256, what] as const].filter(([sha256]) => /^[0-9a-f]{64}$/.test(sha256))
        : [];
    }),
  );
}
