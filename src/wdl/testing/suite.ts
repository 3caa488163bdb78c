import pLimit from "p-limit";
import { formatDocument } from "../../core/document.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { canonicalPath, overlap } from "../../core/paths.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { type Recorded, Recorder, type SandboxClaims } from "../../evidence/recorder.ts";
import { problem } from "../codes.ts";
import { type Orchestrator, openOrchestrator } from "../engine/executor.ts";
import { verifyFixtureFiles } from "../fixtures/files.ts";
import type { NamedFixture } from "../fixtures/select.ts";
import { type CaseResult, runCase, stageOf } from "../fixtures/testing/case.ts";
import type { PlannedTests, TestOptions } from "../fixtures/testing/plan.ts";
import type { Suite } from "../fixtures/testing/schema.ts";
import type { Settings } from "../settings.ts";

export interface SuiteOptions extends TestOptions {
  /** The evidence folder. */
  out: string;
  signKey?: string;
  /** How many cases run at once. */
  concurrency?: number;
}

export interface SuiteResult extends Recorded {
  suite: Suite;
  results: CaseResult[];
}

/** Runs planned cases, which the caller has had approved. A changed fixture, or having no sandbox, throws and leaves nothing. */
export async function runTests(host: Host, tests: PlannedTests, options: SuiteOptions): Promise<SuiteResult> {
  const recorder = new Recorder(host, { out: options.out, sign_key: options.signKey });
  const evidence = recorder.folder;
  const orchestrator = await recorder.prepare(() => prepare(host, recorder, tests, options));
  const bench = { host, evidence, orchestrator, update: options.update ?? false };
  const limit = pLimit(options.concurrency ?? Math.min(8, host.pool.size + 1));
  let results: CaseResult[] = [];
  const describe = (problems: readonly Problem[]) => summarise(tests, results, recorder.claims, problems);
  const recorded = await recorder.record(
    async () => {
      evidence.write("plan.json", formatDocument(tests.plan), "open");
      await orchestrator.proof();
      results = await withProgress(host, `Running ${plural(tests.cases.length, "case")}`, undefined, () =>
        limit.map(tests.cases, (it) => runCase(bench, it)),
      );
      return results.flatMap(({ problems }) => problems);
    },
    (problems) => ({ kind: "wdl-test", plan_digest: tests.digest, ...describe(problems) }),
  );
  return { ...recorded, results, suite: describe(recorded.problems) };
}

/** Snapshots every fixture while the sandbox opens. */
async function prepare(
  host: Host,
  recorder: Recorder,
  { cases, runner, digest }: PlannedTests,
  { isolation, profile }: TestOptions,
): Promise<Orchestrator> {
  const [orchestrator] = await gather([
    openOrchestrator(host, recorder, {
      runner,
      isolation,
      profile,
      planDigest: digest,
      images: [...new Set(cases.flatMap((it) => Object.values(it.images.map)))],
      backing: "memory",
      disclosure: "open",
      wdlVersion: cases[0]?.description.wdl_version,
    }),
    ...cases.map((it) => verifyFixtureFiles(host, it.fixture, stageOf(recorder.folder, it))),
  ]);
  return orchestrator;
}

function summarise(
  { runner }: PlannedTests,
  results: readonly CaseResult[],
  claims: SandboxClaims,
  problems: readonly Problem[],
): Suite {
  const cases = results.map(({ record }) => record);
  const count = (status: string) => cases.filter((it) => it.status === status).length;
  const failure = problems.some(({ kind }) => kind === "cancelled") ? "CANCELLED" : "FAILED";
  return {
    status: problems.length > 0 ? failure : count("updated") > 0 ? "UPDATED" : "PASSED",
    passed: count("passed"),
    failed: count("failed"),
    ...claims,
    runner: runner.identity,
    cases,
  };
}

/** Output inside a fixture would become its input, and output inside the store could pass for an installed bundle. */
export function requireApart(out: string, fixtures: readonly NamedFixture[], { store_root }: Settings): void {
  const kept = [
    ...fixtures.map(({ name, fixture }) => [`the fixture ${name}`, fixture.folder]),
    ["the store", store_root],
  ];
  const place = canonicalPath(out);
  failIfAny(
    kept
      .filter(([, folder]) => folder && overlap(place, canonicalPath(folder)))
      .slice(0, 1)
      .map(([what]) =>
        problem("fixture_overlap", `The output overlaps ${what}.`, { file: out, hint: "Write it elsewhere." }),
      ),
  );
}
