import { own } from "../../core/text.ts";
import { samplePlans } from "./samples.ts";
import type { Plan } from "./schema.ts";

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

export function strataOf({ evaluation }: Plan): [name: string, input: string][] {
  return Object.entries(("builtin" in evaluation && evaluation.strata) || {});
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
  const roles = {
    effective_bed: "the effective regions",
    confident_bed: "the confident regions",
    truth_vcf: "the truth",
  };
  const views = [plan, ...samplePlans(plan)];
  return new Map([
    ...strataOf(plan).map(([, id]) => [id, "a stratification"] as const),
    ...views.flatMap(({ gate }) => (gate?.must_detect ? [[gate.must_detect, "the must-detect list"] as const] : [])),
    ...Object.entries(roles).flatMap(([role, what]) =>
      views.flatMap((view) => boundInputs(view, role)).map((id) => [id, what] as const),
    ),
  ]);
}

/** The hashes of the truth-side inputs and their sidecars, each with what it is. */
export function truthSideHashes(plan: Plan): Map<string, string> {
  return new Map(
    [...truthSideInputs(plan)].flatMap(([id, what]) => {
      const input = own(plan.inputs, id);
      const sidecars = (input?.sidecars ?? []).map(({ sha256 }) => [sha256, `an index of ${what}`] as const);
      return input
        ? [...sidecars, [input.sha256, what] as const].filter(([sha256]) => /^[0-9a-f]{64}$/.test(sha256))
        : [];
    }),
  );
}
