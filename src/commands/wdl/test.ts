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
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { countSchema, digestSchema } from "../../core/schemas.ts";
import { removeTreeAsync } from "../../core/tree.ts";
import { renderJunit } from "../../report/junit.ts";
import { junitSuite, startedReport, suiteReport, testPlanReport, unchangedReport } from "../../report/wdl-tests.ts";
import { problem } from "../../wdl/codes.ts";
import { snapshotMapped } from "../../wdl/engine/mapped-files.ts";
import { changedCases } from "../../wdl/fixtures/changed.ts";
import { verifyCases } from "../../wdl/fixtures/files.ts";
import { startSuite } from "../../wdl/fixtures/init.ts";
import { problemsOfAll } from "../../wdl/fixtures/invalid.ts";
import { selectFixtures } from "../../wdl/fixtures/select.ts";
import { type Case, planTests } from "../../wdl/fixtures/testing/plan.ts";
import { type Results, requireApart, runTests } from "../../wdl/fixtures/testing/run.ts";
import { type CaseRecord, type Suite, suiteSchema, testPlanSchema } from "../../wdl/fixtures/testing/schema.ts";
import { declaredTasks, untestedTasks } from "../../wdl/fixtures/untested.ts";
import { imageMapSchema, SETTINGS_FILE, type Settings } from "../../wdl/settings.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema, sandboxOptions, signKeyOption } from "../options.ts";
import { loadingOptions, loadingSettings, selectionOptions } from "./options.ts";

const inputSchema = z.strictObject({
  fixtures: described(z.array(pathSchema).default([]), "PATH...", "A fixture, or a folder to search for them."),
  init: described(
    pathSchema.optional(),
    "FILE",
    "Write a starting suite for this WDL file, in PATH or else in `tests`.",
  ),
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
  changed: described(
    z.string().min(1).optional(),
    "REF",
    "Run only the cases whose WDL, imports, data, text or settings differ from this commit's.",
  ),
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
    status: z.enum(["PLANNED", "UNCHANGED", "WRITTEN", ...suiteSchema.shape.status.options]),
    plan_digest: digestSchema.optional(),
    plan: testPlanSchema.optional(),
    manifest_digest: digestSchema.optional(),
    out: z.string().optional(),
    unchanged: countSchema.optional().describe("How many cases `--changed` left out."),
    untested_tasks: z
      .array(z.object({ file: z.string(), task: z.string() }))
      .optional()
      .describe("The tasks that no case runs. Absent when some cases are not selected, or are invalid."),
    suite: z.object({ file: z.string(), cases: z.array(z.string()), data: z.array(z.string()) }).optional(),
  }),
  async run(input, host) {
    requireOneMode(input, host);
    const { init } = input;
    if (init) {
      const place = input.fixtures[0] ?? "tests";
      const suite = await withMiniwdl(host, (miniwdl) => startSuite(miniwdl, init, place, loadingSettings(input)));
      return { status: "WRITTEN" as const, suite };
    }
    const junit = input.junit && junitWriter(input.junit, input.out);
    try {
      const { results, ...outcome } = await planAndRun(input, host);
      if (junit && results) junit(results, outcome.problems);
      return outcome;
    } catch (error) {
      // An earlier run's report must not stand for this one.
      if (junit) junit({ ran: [], invalid: [] }, problemsOf(error));
      throw error;
    }
  },
  view(result) {
    if (result.suite) return startedReport(result.suite);
    if (result.plan) return testPlanReport(result.plan, result);
    return result.status === "UNCHANGED" ? unchangedReport(result) : suiteReport(result as Suite, result);
  },
});

/** `draft test` comes here with a planner of its own. */
export async function planAndRun(input: Input, host: Host, settings = loadingSettings(input), planner = planTests) {
  const { tests, declared } = await planSelected(input, host, settings, planner);
  const { cases, unchanged, digest: plan_digest, warnings } = tests;
  const common = (records: CaseRecord[] = []) => ({
    plan_digest,
    unchanged: input.changed === undefined ? undefined : unchanged.length,
    untested_tasks: declared && untestedTasks(declared, [...cases, ...unchanged], records),
    problems: [],
    warnings,
  });
  if (input.plan) {
    failIfAny(problemsOfAll([...tests.invalid, ...(await verifyCases(host, cases)).invalid]));
    await snapshotMapped(
      host,
      cases.flatMap(({ mapped }) => mapped),
    );
    return { ...common(), status: "PLANNED" as const, plan: tests.plan, results: undefined };
  }
  if (cases.length === 0) failIfAny(problemsOfAll(tests.invalid));
  if (input.approve) requireApproved(plan_digest, input.approve);
  if (cases.length === 0)
    return {
      ...common(),
      status: "UNCHANGED" as const,
      passed: 0,
      failed: 0,
      cases: [],
      results: { ran: [], invalid: [] },
    };
  const out = input.out ?? mkdtempSync(join(tmpdir(), "benchlock-wdl-test-"));
  try {
    const options = { ...input, settings, out, concurrency: input.jobs, throwaway: !input.out };
    const { suite, evidence, results, problems } = await runTests(host, tests, options);
    warnings.push(...results.ran.flatMap((it) => it.warnings));
    return { ...common(suite.cases), ...suite, manifest_digest: evidence.digest, out: input.out, results, problems };
  } finally {
    if (!input.out) await removeTreeAsync(out);
  }
}

async function planSelected(input: Input, host: Host, settings: Settings, planner: typeof planTests) {
  const { fixtures, changed, images } = input;
  if (fixtures.length === 0) fail(coreProblem("usage", "Name a fixture, or a folder to search for them."));
  if (images) settings.images = { ...settings.images, ...readDocument(images, imageMapSchema).value };
  const { all, selected, invalid: unreadable } = await selectFixtures(fixtures, input);
  if (input.out) requireApart(input.out, all, settings);
  const settingsFiles = [settings.file ?? SETTINGS_FILE, ...(images ? [images] : [])];
  const affected =
    changed === undefined ? undefined : (cases: Case[]) => changedCases(host, changed, cases, settingsFiles);
  return withMiniwdl(host, async (miniwdl) => {
    const tests = await planner(host, miniwdl, selected, { ...input, settings, affected });
    const invalid = [...unreadable, ...tests.invalid];
    // Only all the cases, on their own WDL, can show that none runs a task.
    const whole = selected.length === all.length && invalid.length === 0 && !tests.plan.draft;
    const declared = whole
      ? await declaredTasks(host, miniwdl, fixtures, [...tests.cases, ...tests.unchanged])
      : undefined;
    const leftOut = all.length - selected.length + tests.unchanged.length;
    return { tests: { ...tests, invalid, leftOut }, declared };
  });
}

function junitWriter(file: string, out?: string) {
  if (out && isWithin(canonicalPath(out), canonicalPath(file))) {
    const details = { file, hint: "Write it beside the evidence folder." };
    fail(coreProblem("usage", "A report inside the evidence would make it fail verification.", details));
  }
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory())
    fail(coreProblem("usage", "The JUnit report is one file, and this is a folder.", { file }));
  mkdirSync(dirname(file), { recursive: true });
  return (results: Results, problems: readonly Problem[]) =>
    writeAtomic(file, renderJunit("benchlock wdl test", [junitSuite(results, problems)]));
}

function requireOneMode({ plan, approve, yes, update, init, fixtures }: Input, { ci }: Host): void {
  if (update && ci) {
    const hint = "Run it on your own machine, review what it records, and commit that.";
    fail(problem("update_in_ci", "--update is refused in CI.", { hint }));
  }
  if (init && (plan || approve || yes || update || fixtures.length > 1))
    fail(coreProblem("usage", "--init runs nothing, and takes at most one place to write."));
  if (init || [plan, approve, yes].filter(Boolean).length === 1) return;
  const hint = "--plan shows what would run and prints its digest; --yes runs it at once.";
  fail(coreProblem("usage", "Give one of --plan, --approve DIGEST and --yes.", { hint }));
}
