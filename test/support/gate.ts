import { rmSync } from "node:fs";
import { join } from "node:path";
import gateCommand from "../../src/commands/comparison/gate.ts";
import { invoke } from "../../src/commands/define.ts";
import { execute } from "../../src/comparison/execute.ts";
import { readPlan } from "../../src/comparison/plan/read.ts";
import { formatWithheld } from "../../src/evidence/manifest.ts";
import { writeFiles } from "./files.ts";
import { testHost } from "./host.ts";
import { precomputed, project, vcf } from "./plans.ts";

export const RECALL = { type: "snv", metric: "recall" };

/** A plan whose one callset has SNVs at `positions`. The truth has 60, 80 and 120. */
export function scored(positions, edit = () => {}, files = {}) {
  return project(
    (plan) => {
      plan.data = "public";
      plan.comparators = [precomputed("mine", "reads")];
      plan.evaluation = { builtin: "allele-match" };
      plan.gate = { thresholds: [{ ...RECALL, min: 0.6 }] };
      edit(plan);
    },
    { "data/reads.txt": vcf(positions), ...files },
  );
}

export const runWith = (mode, { plan, out }) =>
  mode(testHost(), readPlan(plan), { out, root: {}, slot: {}, isolation: "none", profile: "standard" });

export async function ran(...args) {
  const folder = scored(...args);
  const { problems } = await runWith(execute, folder);
  if (problems.length > 0) throw new Error(JSON.stringify(problems));
  return folder;
}

export async function gate({ out }, input = {}, host = {}) {
  const result = await invoke(gateCommand, { dir: out, ...input }, testHost(host), String);
  return { ...result, codes: result.problems.map(({ code }) => code) };
}

export function withhold(run) {
  for (const { path, disclosure } of run.manifest().files)
    if (disclosure === "restricted") rmSync(join(run.out, path.split("/")[0]), { recursive: true, force: true });
  writeFiles(run.out, { WITHHELD: formatWithheld(run.manifest()) });
}
