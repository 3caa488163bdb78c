import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePlan } from "../../../src/comparison/plan/read.ts";
import { sha256 } from "../../../src/core/digest.ts";
import { Failure } from "../../../src/core/problems.ts";
import { problemsFrom } from "../../support/host.ts";
import { caller, draftPlan, FILES, precomputed, withHashes } from "../../support/plans.ts";

function planText(edit = () => {}) {
  const plan = draftPlan();
  edit(plan, plan.comparators[0]);
  return JSON.stringify(withHashes(plan), null, 2);
}

const problemsAfter = (edit) => problemsFrom(() => parsePlan(planText(edit), "plan.json"));
const codesAfter = async (edit) => (await problemsAfter(edit)).map(({ code }) => code);
const withToken = (token) => codesAfter((_, it) => it.argv.push(token));
const copyOf = (path) => ({ path: "elsewhere/copy", sha256: sha256(FILES[path]) });

describe("a plan's digest", () => {
  const digest = (text) => parsePlan(text, "plan.json").digest;

  test("ignores layout, field order and $schema", () => {
    const reordered = Object.fromEntries(Object.entries(JSON.parse(planText())).reverse());
    expect(digest(JSON.stringify({ $schema: "plan.schema.json", ...reordered }))).toBe(digest(planText()));
  });

  test("covers every other field", () => {
    expect(digest(planText((_, it) => it.argv.push("-v")))).not.toBe(digest(planText()));
  });
});

test("accepts the specification's schema name, with a precomputed callset and assay targets", async () => {
  const codes = await codesAfter((plan) => {
    plan.schema = "mutationsieve.external-validation-plan.v1";
    plan.bindings.assay_target_bed = "callable";
    plan.comparators.push(precomputed("frozen", "reads"));
  });
  expect(codes).toEqual([]);
});

describe("the shape", () => {
  test.each([
    ["an unknown field", (plan) => Object.assign(plan.inputs.truth, { md5: "" }), "unknown_field"],
    ["the reference as a BED", (plan) => Object.assign(plan.bindings, { callable_bed: "reference" }), "invalid_value"],
    ["its copy as a BED", (plan) => Object.assign(plan.inputs, { callable: copyOf("data/ref.fa") }), "invalid_value"],
    ["an upper-case hash", (plan) => Object.assign(plan.inputs.reads, { sha256: "A".repeat(64) }), "malformed_hash"],
    [
      "a placeholder for a hash",
      (_, it) => Object.assign(it.tool.executable, { sha256: "<64 hex>" }),
      "malformed_hash",
    ],
    ["an executable with no hash", (_, it) => Object.assign(it.tool.executable, { path: "/bin/x" }), "missing_field"],
    ["a command as a string", (_, it) => Object.assign(it, { argv: "call -o out.vcf" }), "string_command"],
    [
      "a version command as a string",
      (_, it) => Object.assign(it.tool, { version_argv: "--version" }),
      "string_command",
    ],
    ["no expected version", (_, it) => delete it.tool.expected_version, "missing_field"],
    [
      "a URL for a path",
      (plan) => Object.assign(plan.inputs.reads, { ...copyOf("data/ref.fa"), path: "s3://b/k" }),
      "invalid_value",
    ],
    ["another policy", (plan) => Object.assign(plan.analysis_policy, { truth_access: "open" }), "invalid_value"],
    ["another mode", (_, it) => Object.assign(it, { mode: "docker" }), "invalid_value"],
    ["no comparator", (plan) => plan.comparators.pop(), "invalid_value"],
    ["an ID that is a path", (_, it) => Object.assign(it, { id: "../x" }), "invalid_value"],
    ["two comparators of one name", (plan) => plan.comparators.push(caller("Copy")), "id_duplicate"],
    [
      "a binding to nothing",
      (plan) => Object.assign(plan.bindings, { callable_bed: "constructor" }),
      "plan_input_unknown",
    ],
    ["argv beside steps", (_, it) => Object.assign(it, { steps: [{ argv: it.argv }] }), "command_form"],
    ["no tool", (_, it) => delete it.tool, "command_form"],
    [
      "an image by tag",
      (_, it) => Object.assign(it.tool, { image: "caller:latest", executable: { path: "/bin/x" } }),
      "invalid_value",
    ],
    [
      "a hash for a program in an image",
      (_, it) => Object.assign(it.tool, { image: `sha256:${sha256("")}` }),
      "tool_form",
    ],
    [
      "a sidecar named as its input",
      (plan) => Object.assign(plan.inputs.reads, { sidecars: [{ path: "data/reads.txt" }] }),
      "sidecar_clash",
    ],
  ])("refuses %s", async (_, edit, code) => {
    expect(await codesAfter(edit)).toContain(code);
  });

  test("reports mistakes of every kind at once, in the order of their lines", async () => {
    const problems = await problemsAfter((plan, it) => {
      plan.assembly = 38;
      plan.inputs.reference.sha256 = "abc";
      it.argv.push("${binding:truth_vcf}", "a|b");
      plan.evaluation.argv = "compare";
    });
    const lines = planText((_, it) => it.argv.push("", "a|b")).split("\n");
    expect(problems.map(({ code }) => code)).toEqual([
      "invalid_value",
      "malformed_hash",
      "truth_exposed",
      "argv_shell_like",
      "string_command",
    ]);
    const at = lines.findIndex((line) => line.includes("a|b"));
    expect(problems[3]).toMatchObject({ file: "plan.json", line: at + 1, column: lines[at].indexOf('"') + 1 });
  });

  test("gives problems, never a crash, whichever value is replaced by whatever", () => {
    const full = planText((plan, it) => {
      plan.inputs.reads.sidecars = [{ path: "data/ref.fa" }];
      plan.comparators.push(
        precomputed("frozen", ["reads"]),
        caller("steps", { argv: undefined, steps: [{ argv: it.argv, tool: it.tool }] }),
      );
      it.argv = [...it.argv, { join: ["--id=", "${comparator:id}", { literal: "/" }] }];
    });
    const slots = (value, path = []) =>
      Object.entries(typeof value === "object" ? value : {}).flatMap(([key, inner]) => [
        [...path, key],
        ...slots(inner, [...path, key]),
      ]);
    const junk = fc.constantFrom(
      undefined,
      null,
      0,
      "",
      "x",
      true,
      [],
      {},
      [null],
      [[]],
      { slot: 1 },
      { join: 1 },
      { scratch: {} },
    );
    fc.assert(
      fc.property(fc.constantFrom(...slots(JSON.parse(full))), junk, fc.boolean(), (path, value, draft) => {
        const plan = JSON.parse(full);
        path.slice(0, -1).reduce((holder, key) => holder[key], plan)[path.at(-1)] = value;
        try {
          expect(parsePlan(JSON.stringify(plan), "plan.json", { draft }).digest).toMatch(/^sha256:/);
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe("argv tokens", () => {
  test.each([
    ["https://example.org/ref.fa", "argv_url"],
    ["file:ref", "argv_url"],
    ["../truth", "argv_traversal"],
    ["..", "argv_traversal"],
    ["${scratch:../x}", "argv_traversal"],
    [{ join: ["${input:reads}", "/../truth"] }, "argv_traversal"],
    ["@arguments", "argv_response_file"],
    ["a;b", "argv_shell_like"],
    ["$(id)", "argv_shell_like"],
    ["`id`", "argv_shell_like"],
    [">out", "argv_shell_like"],
    ["*", "argv_shell_like"],
    ["~", "argv_shell_like"],
    ["a\nb", "argv_shell_like"],
    ["--threads=4", "argv_attached_option"],
    ["--threads 4", "argv_attached_option"],
    ["/etc/hosts", "argv_unpinned_path"],
    ["data/reads", "argv_unpinned_path"],
    ["-o/tmp/x", "argv_unpinned_path"],
    ["C:\\data", "argv_unpinned_path"],
    ["truth.vcf.gz", "argv_unpinned_path"],
    ["I=tumour.bam", "argv_unpinned_path"],
    ["--ref=${binding:reference_fasta}", "placeholder_partial"],
    ["${input:reads}.bai", "placeholder_partial"],
    ["mpileup ${input:reads} | call", "argv_shell_like"],
    ["${output:stats}", "placeholder_unknown"],
    ["${tool:constructor}", "placeholder_unknown"],
    ["${binding:assay_target_bed}", "placeholder_unknown"],
    ["${comparator:callset}", "placeholder_unknown"],
    ["${comparator:sample}", "placeholder_unknown"],
    ["${env:HOME}", "placeholder_unknown"],
    ["${evaluation:prefix}", "placeholder_not_allowed"],
    [{ join: ["/etc/", "hosts"] }, "command_form"],
  ])("a caller may not have %j", async (token, code) => {
    expect(await withToken(token)).toEqual([code]);
  });

  test.each([
    "-mv",
    "chr22:1-1000",
    "0.05",
    "NA12878.tumour",
    "${comparator:id}",
    "${binding:callable_bed}",
    "${scratch}",
    { literal: "FORMAT/AD" },
    { literal: "QUAL>20 && ${x}" },
    { join: ["--ref=", "${binding:reference_fasta}"] },
    { join: ["${scratch}", "/raw.vcf.gz"] },
  ])("a caller may have %j", async (token) => {
    expect(await withToken(token)).toEqual([]);
  });

  test("the evaluator's and version commands' tokens are held to the same rules", async () => {
    expect(await codesAfter((plan) => plan.evaluation.argv.push("/etc/hosts", "${output:count}"))).toEqual([
      "argv_unpinned_path",
      "placeholder_not_allowed",
    ]);
    expect(await codesAfter((_, it) => it.tool.version_argv.push("a;b", "${input:truth}"))).toEqual([
      "argv_shell_like",
      "placeholder_not_allowed",
    ]);
  });

  test("a truth of several files cannot be joined into one token", async () => {
    const codes = await codesAfter((plan) => {
      plan.bindings.truth_vcf = ["truth", "confident"];
      plan.evaluation.argv.push({ join: ["--truth=", "${binding:truth_vcf}"] });
    });
    expect(codes).toEqual(["placeholder_not_allowed"]);
  });
});

describe("what a caller may read", () => {
  test.each([[[]], [["reads", "reference"]], [["reads", "reads"]]])(
    "analysis_inputs of %j differ from the argv's",
    async (listed) => {
      expect(await codesAfter((_, it) => Object.assign(it, { analysis_inputs: listed }))).toEqual([
        "analysis_inputs_mismatch",
      ]);
    },
  );

  describe.each([
    ["truth", "truth_vcf", "data/truth.vcf"],
    ["confident", "confident_bed", "data/confident.bed"],
    ["effective", "effective_bed", "data/effective.bed"],
  ])("the %s file", (id, role, path) => {
    test.each([
      ["through its binding", (_, it) => it.argv.push(`\${binding:${role}}`), "truth_exposed"],
      ["inside a join", (_, it) => it.argv.push({ join: ["-t=", `\${binding:${role}}`] }), "truth_exposed"],
      [
        "as an input",
        (_, it) => Object.assign(it, { analysis_inputs: [id], argv: [`\${input:${id}}`] }),
        "truth_exposed",
      ],
      ["as a precomputed callset", (plan) => plan.comparators.push(precomputed("p", id)), "truth_exposed"],
      ["as a copy", (plan) => Object.assign(plan.inputs, { reads: copyOf(path) }), "truth_alias"],
      ["as a sidecar", (plan) => Object.assign(plan.inputs.reads, { sidecars: [copyOf(path)] }), "truth_alias"],
      ["as an artifact", (_, it) => Object.assign(it.tool.artifacts, { model: copyOf(path) }), "truth_alias"],
      [
        "as a copy behind another binding",
        (plan, it) => it.argv.push("${binding:callable_bed}") && Object.assign(plan.inputs, { callable: copyOf(path) }),
        "truth_alias",
      ],
      [
        "as a copy for a precomputed callset",
        (plan) =>
          plan.comparators.push(precomputed("p", "calls")) && Object.assign(plan.inputs, { calls: copyOf(path) }),
        "truth_alias",
      ],
    ])("is refused %s", async (_, edit, code) => {
      expect(await codesAfter(edit)).toEqual([code]);
    });
  });
});

describe("declared outputs", () => {
  test.each([
    ["../calls.vcf", "invalid_value"],
    ["/tmp/calls.vcf", "invalid_value"],
    ["calls/*.vcf", "placeholder_not_allowed"],
    ["calls/${input:reads}", "placeholder_not_allowed"],
    ["SHA256SUMS", "output_clash"],
    ["plan.json", "output_clash"],
    ["logs", "output_clash"],
    ["logs/callers/copy.1.log", "output_clash"],
    ["Evaluation/COPY.txt", "output_clash"],
    ["evaluation", "output_clash"],
  ])("may not be %s", async (callset, code) => {
    expect(await codesAfter((_, it) => Object.assign(it.outputs, { callset }))).toEqual([code]);
  });

  test("of an evaluator must differ between comparators", async () => {
    const codes = await codesAfter((plan) => {
      plan.comparators.push(caller("second"));
      plan.evaluation.outputs.count = "count.txt";
    });
    expect(codes).toEqual(["output_clash"]);
  });

  test.each([{ stdout: "log" }, { collect: { stats: "s" } }, { callset: ["snvs"] }])(
    "must have the role in %j",
    async (fields) => {
      expect(await codesAfter((_, it) => Object.assign(it, fields))).toEqual(["output_role_unknown"]);
    },
  );
});

test("warns of an evaluator that is never given the callset", () => {
  const warnings = (edit) => parsePlan(planText(edit), "plan.json").warnings.map(({ code }) => code);
  expect(warnings()).toEqual([]);
  expect(warnings((plan) => plan.evaluation.argv.splice(1, 1))).toEqual(["evaluator_blind"]);
});
