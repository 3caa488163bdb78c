import { chmodSync, linkSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { call } from "../support/commands.ts";
import { NEEDS } from "../support/engines.ts";
import { readText } from "../support/files.ts";
import { gate, RECALL, ran, withhold } from "../support/gate.ts";
import { lockbox } from "../support/lockbox.ts";
import { caller, draftPlan, FILES, project, script, tool, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const TRUTH = FILES["data/truth.vcf"];
const SAME_VARIANTS = vcf([60, 80, 120], "calls");

/** A caller whose callset has two files: one with no record, and `text`. */
const writing = (text) => ({
  "tools/caller": script(`printf '%s' '${vcf([])}' > "$2"; printf '%s' '${text}' > "$3"`),
  "tools/evaluator": script('printf ",type,tp,fp,fn\\n0,SNVs,3,0,0\\n" > "$1.txt"'),
});
const twoFiles = (evaluation) => (plan) =>
  Object.assign(plan, {
    data: undefined,
    evaluation,
    gate: { thresholds: [{ ...RECALL, min: 1 }] },
    comparators: [
      caller("split", {
        argv: ["${input:reads}", "${output:indels}", "${output:snvs}"],
        outputs: { indels: "calls/indels.vcf", snvs: "calls/snvs.vcf" },
        callset: ["indels", "snvs"],
      }),
    ],
  });

describe.each([
  ["the built-in evaluator", { builtin: "allele-match" }],
  [
    "a third-party evaluator",
    { ...draftPlan().evaluation, argv: ["${evaluation:prefix}"], scores: { format: "som.py", output: "count" } },
  ],
])("with %s, a callset that holds the truth's bytes", (_, evaluation) => {
  it.each([
    ["fails the gate", TRUTH, ["gate_callset_is_truth"]],
    ["differs from one that only has its variants", SAME_VARIANTS, []],
  ])("%s, on whole and partial evidence and in a lockbox", async (_, text, codes) => {
    const run = await ran([], twoFiles(evaluation), writing(text));
    expect((await gate(run)).codes).toEqual(codes);
    withhold(run);
    expect(await gate(run)).toMatchObject({ codes, output: { whole: false } });
    const box = await lockbox({ edit: twoFiles(evaluation), files: writing(text) });
    expect((await box.evaluate([await box.freeze()])).codes).toEqual(codes);
  });
});

async function readable(run, isolation) {
  expect((await call("execute", { plan: run.plan, out: run.out, isolation })).codes).toEqual([]);
  return readText(run.out, "calls/copy.vcf").match(/[^/]+(?=\n)/g);
}

for (const driver of ["bubblewrap", "docker", "podman"])
  describeWith([NEEDS[driver], { root: process.getuid() === 0 }], `under ${driver}`, () => {
    it("a copy of the truth in the system's folders is covered", async () => {
      const folder = mkdtempSync("/usr/local/share/benchlock-test-");
      onTestFinished(() => rmSync(folder, { recursive: true }));
      chmodSync(folder, 0o755);
      writeFileSync(join(folder, "copy"), TRUTH);
      writeFileSync(join(folder, "same-size"), SAME_VARIANTS);
      const reading = () => project(undefined, { "tools/caller": script(`grep -rls . ${folder} | sort > "$2"`) });
      expect(await readable(reading(), "none")).toEqual(["copy", "same-size"]);
      expect(await readable(reading(), driver)).toEqual(["same-size"]);
    });
  });

describeWith(["bwrap"], "in a sandbox", () => {
  it("a hard link to an input that the caller does not declare is covered", async () => {
    const linked = () =>
      project(
        (plan, cwd) => {
          linkSync(join(cwd, "data/ref.fa"), join(cwd, "lib/link"));
          plan.comparators = [
            caller("copy", {
              env: { LIB: join(cwd, "lib") },
              tool: { ...tool("tools/caller"), runtime_dirs: ["lib"] },
            }),
          ];
        },
        { "lib/library": "code", "tools/caller": script('grep -rls . "$LIB" | sort > "$2"') },
      );
    expect(await readable(linked(), "none")).toEqual(["library", "link"]);
    expect(await readable(linked(), "bubblewrap")).toEqual(["library"]);
  });

  it.each([
    ["execute", "caller_argv_and_mounts_exclude_truth_and_exact_digest_aliases"],
    ["dry-run", "caller_argv_excludes_truth_and_exact_digest_aliases_and_mounts_exclude_truth_paths"],
  ])("%s claims what it searched for", async (command, scope) => {
    const { plan, out, manifest } = project();
    await call(command, { plan, out, isolation: "bubblewrap" });
    expect(manifest()).toMatchObject({ succeeded: true, truth_separation_scope: scope });
  });
});
