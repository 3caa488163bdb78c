import { cpSync, existsSync, linkSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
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

/** It stands in for a copy of the truth, since writing to the system's folders would keep other suites from reusing steps. */
const SYSTEM_FILE = "/usr/share/common-licenses/BSD";

/** A plan whose truth has an index with these bytes, and whose caller fails if it can read the system's file. */
const indexedBy = (bytes) => ({
  edit: (plan) => Object.assign(plan.inputs.truth, { sidecars: [{ path: "data/truth.vcf.idx" }] }),
  files: { "data/truth.vcf.idx": bytes, "tools/caller": script(`! grep -s . ${SYSTEM_FILE} && cat "$1" > "$2"`) },
});

const COMMANDS = {
  execute: async ({ edit, files }) => project(edit, files),
  freeze: lockbox,
};

for (const driver of ["bubblewrap", "docker", "podman"])
  describeWith([NEEDS[driver], { [SYSTEM_FILE]: existsSync(SYSTEM_FILE) }], `under ${driver}`, () => {
    it.each(Object.keys(COMMANDS))("%s covers a copy of the truth in the system's folders", async (command) => {
      async function codesOf(bytes, isolation) {
        const { cwd, plan } = await COMMANDS[command](indexedBy(bytes));
        return (await call(command, { plan, out: join(cwd, "out"), isolation })).codes;
      }
      const copy = readFileSync(SYSTEM_FILE, "utf8");
      expect(await codesOf(copy, "none")).toEqual(["step_failed"]);
      expect(await codesOf(copy, driver)).toEqual([]);
      expect(await codesOf(copy.toUpperCase(), driver)).toEqual(["step_failed"]);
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

  it("a report, and the outcomes of a run that was killed, are covered", async () => {
    const earlier = await ran([60]);
    await gate(earlier, { out: join(earlier.cwd, "report") });
    const withResults = () =>
      project(
        (plan, cwd) => {
          cpSync(join(earlier.cwd, "report"), join(cwd, "lib/report"), { recursive: true });
          cpSync(earlier.out, join(cwd, "lib/killed"), { recursive: true, filter: (it) => !it.includes("manifest") });
          const withLibrary = { ...tool("tools/caller"), runtime_dirs: ["lib"] };
          plan.comparators = [caller("copy", { env: { LIB: join(cwd, "lib") }, tool: withLibrary })];
        },
        { "lib/library": "chr1:120", "tools/caller": script('grep -rlsE "chr1.120" "$LIB" | sort > "$2"') },
      );
    expect(await readable(withResults(), "none")).toEqual(
      expect.arrayContaining(["mine.alleles.tsv", "library", "report.html"]),
    );
    expect(await readable(withResults(), "bubblewrap")).toEqual(["library"]);
  });

  it.each([
    ["covers a copy of the sealed truth in a runtime folder", 0, []],
    ["covers one of several chunks", 3 * 65_536, []],
    ["leaves a file that only has its size", 0, ["step_failed"], (text) => text.toUpperCase()],
  ])("freeze %s", async (_, length, codes, change = (text) => text) => {
    const truth = TRUTH.replace("truth", "truth".padEnd(length - TRUTH.length + 5, "x"));
    const { cwd, plan } = await lockbox({
      edit(it, folder) {
        const withLibrary = { ...tool("tools/caller"), runtime_dirs: ["lib"] };
        it.comparators = [caller("copy", { env: { LIB: join(folder, "lib") }, tool: withLibrary })];
      },
      files: {
        "data/truth.vcf": truth,
        "lib/copy": change(truth),
        "tools/caller": script('! grep -qs . "$LIB/copy" && cat "$1" > "$2"'),
      },
    });
    expect((await call("freeze", { plan, out: join(cwd, "out"), isolation: "bubblewrap" })).codes).toEqual(codes);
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
