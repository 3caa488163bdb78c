import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { basisOf } from "../../../src/comparison/evaluation/policy.ts";
import { SPECIFICATION_SCHEMA } from "../../../src/comparison/plan/schema.ts";
import { digestOf, sha256 } from "../../../src/core/digest.ts";
import { planChanges } from "../../../src/gate/review/plan-changes.ts";
import { call } from "../../support/commands.ts";
import { readJson, readText } from "../../support/files.ts";
import { draftPlan, FILES, precomputed, project, script, withHashes } from "../../support/plans.ts";

const execute = ({ plan, out }) => call("execute", { plan, out, isolation: "none" });
const problems = async ({ plan }) => (await call("validate", { plan: [plan] })).json.problems ?? [];
const unbind = (plan, ...roles) => {
  for (const role of roles) delete plan.bindings[`${role}_bed`];
};

function shorten(plan) {
  plan.comparators.push(precomputed("frozen", "reads"));
  for (const field of ["assembly", "analysis_policy"]) delete plan[field];
  for (const it of plan.comparators)
    for (const field of ["declared_engine", "analysis_inputs", "producer"]) delete it[field];
  unbind(plan, "callable", "effective");
}

function edited(edit) {
  const plan = draftPlan();
  edit(plan);
  return withHashes(plan);
}

test("a plan that states no default runs, and its digest covers it as written", async () => {
  const run = project(shorten);
  expect((await execute(run)).exitCode).toBe(0);
  expect(run.manifest()).toMatchObject({
    assembly: "ref.fa",
    plan_digest: digestOf(readJson(run.plan)),
    regions: { confident_bases: 200, effective_bases: 200 },
    callsets: [{ declared_engine: "copy" }, { declared_engine: "frozen" }],
  });
});

test("the specification's schema name has no defaults", async () => {
  const strict = (plan) => Object.assign(plan, { schema: SPECIFICATION_SCHEMA });
  expect(await problems(project(strict))).toEqual([]);
  const found = await problems(project((plan) => shorten(strict(plan))));
  expect(found.map(({ message }) => message.replace(" is missing.", "")).sort()).toEqual([
    "analysis_policy",
    "assembly",
    "bindings.callable_bed",
    "bindings.effective_bed",
    "comparators[0].analysis_inputs",
    "comparators[0].declared_engine",
    "comparators[1].declared_engine",
    "comparators[1].producer",
  ]);
});

describe("effective regions that the plan leaves out", () => {
  const workedOut = (plan) => unbind(plan, "effective");

  test("are the intersection, which the evaluator gets and the evidence keeps as patient data", async () => {
    const run = project(workedOut, { "tools/evaluator": script('cat "$3" > "$4.txt"') });
    expect((await execute(run)).exitCode).toBe(0);
    expect(readText(run.out, "evaluation/copy.txt")).toBe(FILES["data/effective.bed"]);
    expect(run.manifest().files).toContainEqual(
      expect.objectContaining({
        path: "outcomes/effective.bed",
        sha256: sha256(FILES["data/effective.bed"]),
        disclosure: "restricted",
      }),
    );
  });

  test("give the scores of the stated ones", async () => {
    const scores = async (edit) => {
      const files = { "data/callable.bed": "chr1\t70\t300\n", "data/effective.bed": "chr1\t70\t200\n" };
      const run = project((plan) => edit(Object.assign(plan, { evaluation: { builtin: "allele-match" } })), files);
      await execute(run);
      return { ...readJson(join(run.out, "scores.json")), basis: undefined };
    };
    const stated = await scores(() => {});
    expect(stated.left_out).toEqual({ confident_bases: 70, truth_variants: 1 });
    expect(await scores(workedOut)).toEqual(stated);
  });

  test("may not be empty", async () => {
    const { json } = await execute(project(workedOut, { "data/callable.bed": "chr1\t250\t300\n" }));
    expect(json.problems.map(({ code }) => code)).toEqual(["bed_empty_intersection"]);
  });

  test.each(["effective", "callable"])("are kept from a caller that asks for the %s regions", async (role) => {
    const asking = (plan) => plan.comparators[0].argv.push(`\${binding:${role}_bed}`);
    const codes = async (edit) => (await problems(project(edit))).map(({ code }) => code);
    expect(await codes((plan) => [asking(plan), unbind(plan, role)])).toEqual(["truth_exposed"]);
    expect(await codes(asking)).toEqual(role === "callable" ? [] : ["truth_exposed"]);
  });

  test.each(["confident", "callable"])("change the scores' basis when the %s BED changes", (id) => {
    const other = edited((plan) => [workedOut(plan), Object.assign(plan.inputs[id], { sha256: sha256("other") })]);
    expect(basisOf(other).regions).not.toBe(basisOf(edited(workedOut)).regions);
    expect(planChanges(edited(workedOut), other).map(({ input }) => input)).toEqual([id]);
  });
});

test("a pull request may leave a default out, and may not drop the callable regions", () => {
  const stated = edited((plan) => Object.assign(plan.bindings, { callable_bed: "confident" }));
  const short = edited((plan) => [unbind(plan, "callable"), delete plan.analysis_policy]);
  expect(planChanges(stated, short)).toEqual([]);
  expect(
    planChanges(
      edited(() => {}),
      short,
    ).map(({ field }) => field),
  ).toEqual(["bindings"]);
});
