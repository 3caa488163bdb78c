import { mkdirSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { requireApproved } from "../../core/approval.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { readDocument } from "../../core/document.ts";
import { problemsOf } from "../../core/errors.ts";
import { writeAtomic } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail, gather, type Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { removeTree } from "../../core/tree.ts";
import { renderJunit } from "../../report/junit.ts";
import { junitSuite, suiteReport, testPlanReport } from "../../report/wdl-tests.ts";
import { problem } from "../../wdl/codes.ts";
import { verifyFixtureFiles } from "../../wdl/fixtures/files.ts";
import { selectFixtures } from "../../wdl/fixtures/select.ts";
import type { CaseResult } from "../../wdl/fixtures/testing/case.ts";
import { planTests } from "../../wdl/fixtures/testing/plan.ts";
import { requireApart, runTests } from "../../wdl/fixtures/testing/run.ts";
import { type Suite, suiteSchema, testPlanSchema } from "../../wdl/fixtures/testing/schema.ts";
import { imageMapSchema } from "../../wdl/settings.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema, sandboxOptions, signKeyOption } from "../options.ts";
import { loadingOptions, loadingSettings, selectionOptions } from "./options.ts";

const inputSchema = z.strictObject({
  fixtures: described(z.array(pathSchema).min(1), "PATH...", "A fixture, or a folder to search for them."),
  plan: z.boolean().default(false).describe("Run nothing, and print one digest for all selected cases."),
  approve: described(digestSchema.optional(), "DIGEST", "Run only if the plan has this digest."),
  yes: z.boolean().default(false).describe("Run the plan, whatever its digest."),
  out: described(pathSchema.optional(), "DIR", "The evidence folder to write. Without it, none is kept."),
  update: z
    .boolean()
    .default(false)
    .describe("Run each case twice, and record what both runs gave in its assertions. Refused in CI."),
  junit: described(pathSchema.optional(), "FILE", "Where to write the results as JUnit XML."),
  ...selectionOptions,
  jobs: described(z.int().min(1).max(64).optional(), "N", "How many cases run at once. The default suits the machine."),
  images: described(pathSchema.optional(), "FILE", "A map of images, over the one in the settings."),
  ...loadingOptions,
  ...sandboxOptions,
  sign_key: signKeyOption,
});

type Input = z.output<typeof inputSchema>;

export default defineCommand({
  summary: "Run WDL on fixtures in a sandbox, and check the outputs",
  positional: ["fixtures"],
  input: inputSchema,
  output: z.object({
    ...suiteSchema.partial().shape,
    status: z.enum(["PLANNED", ...suiteSchema.shape.status.options]),
    plan_digest: digestSchema,
    plan: testPlanSchema.optional(),
    manifest_digest: digestSchema.optional(),
    out: z.string().optional(),
  }),
  async run(input, host) {
    requireOneMode(input, host);
    const junit = input.junit && junitWriter(input.junit, input.out);
    try {
      const { results, ...outcome } = await planAndRun(input, host);
      if (junit && results) junit(results, outcome.problems);
      return outcome;
    } catch (error) {
      // An earlier run's report must not stand for this one.
      if (junit) junit([], problemsOf(error));
      throw error;
    }
  },
  view: (result) =>
    result.plan ? testPlanReport(result.plan, result.plan_digest) : suiteReport(result as Suite, result),
});

/** `draft test` comes here with a planner of its own. */
export async function planAndRun(input: Input, host: Host, settings = loadingSettings(input), planner = planTests) {
  if (input.images) settings.images = { ...settings.images, ...readDocument(input.images, imageMapSchema).value };
  const options = { ...input, settings };
  const { all, selected } = await selectFixtures(input.fixtures, input);
  if (input.out) requireApart(input.out, all, settings);
  const tests = await withMiniwdl(host, (miniwdl) => planner(host, miniwdl, selected, options));
  const { digest: plan_digest, warnings } = tests;
  if (input.plan) {
    await gather(selected.map(({ fixture }) => verifyFixtureFiles(host, fixture)));
    return { status: "PLANNED" as const, plan_digest, plan: tests.plan, results: undefined, problems: [], warnings };
  }
  if (input.approve) requireApproved(plan_digest, input.approve);
  const out = input.out ?? mkdtempSync(join(tmpdir(), "benchlock-wdl-test-"));
  try {
    const settled = { ...options, out, concurrency: input.jobs };
    const { suite, evidence, results, problems } = await runTests(host, tests, settled);
    warnings.push(...results.flatMap((it) => it.warnings));
    return { ...suite, plan_digest, manifest_digest: evidence.digest, out: input.out, results, problems, warnings };
  } finally {
    if (!input.out) removeTree(out);
  }
}

function junitWriter(file: string, out?: string) {
  if (out && isWithin(canonicalPath(out), canonicalPath(file))) {
    const details = { file, hint: "Write it beside the evidence folder." };
    fail(coreProblem("usage", "A report inside the evidence would make it fail verification.", details));
  }
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory())
    fail(coreProblem("usage", "The JUnit report is one file, and this is a folder.", { file }));
  mkdirSync(dirname(file), { recursive: true });
  return (results: readonly CaseResult[], problems: readonly Problem[]) =>
    writeAtomic(file, renderJunit("benchlock wdl test", [junitSuite(results, problems)]));
}

function requireOneMode({ plan, approve, yes, update }: Input, { ci }: Host): void {
  if (update && ci) {
    const hint = "Run it on your own machine, review what it records, and commit that.";
    fail(problem("update_in_ci", "--update is refused in CI.", { hint }));
  }
  if ([plan, approve, yes].filter(Boolean).length === 1) return;
  const hint = "--plan shows what would run and prints its digest; --yes runs it at once.";
  fail(coreProblem("usage", "Give one of --plan, --approve DIGEST and --yes.", { hint }));
}
