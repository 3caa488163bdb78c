import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call } from "../support/commands.ts";
import { gate, withhold } from "../support/gate.ts";
import { lockbox } from "../support/lockbox.ts";
import { script, vcf } from "../support/plans.ts";
import { asStudy, copier, every, genotyped, STUDY_FILES, study } from "../support/studies.ts";

const AGREEMENT = { type: "snv", metric: "agreement", min: 0.9 };
const ALIKE = ["gate_replicates_alike"];

/** Only the replicates `A1` and `A2`, whose agreement is judged. */
const replicates = (edit) => (plan) => {
  plan.samples.pop();
  plan.gate = { thresholds: [AGREEMENT] };
  delete plan.data;
  edit(plan);
};

async function gated(folder, input = {}) {
  expect((await call("execute", { plan: folder.plan, out: folder.out, isolation: "none", ...input })).codes).toEqual(
    [],
  );
  return (await gate(folder)).codes;
}

describe("a threshold on agreement", () => {
  const FILES = {
    "data/twin.vcf": STUDY_FILES["data/a1.vcf"],
    "data/same-calls.vcf": vcf(every(10, 20), "another run"),
    "data/one.vcf": genotyped(every(10, 20), "x"),
    "data/both.vcf": genotyped(every(10, 20), "x\ty").replaceAll("0/1", "0/1\t0/1"),
  };
  const inSlots = (columns, thresholds) =>
    replicates((plan) => {
      plan.comparators[0].callset_input = { slot: "calls" };
      plan.samples = plan.samples.map(({ inputs, ...sample }, index) => ({ ...sample, column: columns[index] }));
      plan.gate.thresholds = thresholds;
    });

  test.each([
    ["one file in both slots", "a1", "a1", ALIKE],
    ["a file and its copy", "a1", "twin", ALIKE],
    ["one file whose only column is named once", "one", "one", ALIKE, ["x"]],
    ["one column of a joint file", "both", "both", ALIKE, ["x", "x"]],
    ["two columns of a joint file", "both", "both", [], ["x", "y"]],
    ["two files with the same calls", "a1", "same-calls", []],
    ["one file, where only recall is judged", "a1", "a1", [], [], [{ type: "snv", metric: "recall", min: 0.9 }]],
  ])("on %s (%s, %s) gives %j", async (_, first, second, codes, columns = [], thresholds = [AGREEMENT]) => {
    const folder = study(inSlots(columns, thresholds), FILES);
    const path = (name) => join(folder.cwd, `data/${name}.vcf`);
    expect(await gated(folder, { slot: { "calls@A1": path(first), "calls@A2": path(second) } })).toEqual(codes);
  });

  test.each([
    ["fails a caller that writes one callset whatever it reads", `printf '%s' '${vcf([10])}' > "$2"`, ALIKE],
    ["passes one that reads each replicate", 'cat "$1" > "$2"', []],
  ])("%s, on whole and partial evidence and in a lockbox", async (_, body, codes) => {
    const edit = replicates((plan) => Object.assign(plan, { comparators: [copier()] }));
    const files = { "tools/caller": script(body) };
    const folder = study(edit, files);
    expect(await gated(folder)).toEqual(codes);
    withhold(folder);
    expect((await gate(folder)).codes).toEqual(codes);
    const box = await lockbox({ edit: asStudy(edit), files: { ...STUDY_FILES, ...files } });
    expect((await box.evaluate([await box.freeze()])).codes).toEqual(codes);
  });
});
