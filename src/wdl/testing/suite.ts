import pLimit from "p-limit";
import { formatDocument } from "../../core/document.ts";
import { problemsOf } from "../../core/errors.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { canonicalPath, overlap } from "../../core/paths.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { EvidenceFolder } from "../../evidence/folder.ts";
import type { Evidence } from "../../evidence/verify.ts";
import type { IsolationRecord } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import { type Engine, openEngine } from "../engine/executor.ts";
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
  jobs?: number;
}

export interface SuiteResult {
  suite: Suite;
  evidence: Evidence;
  results: CaseResult[];
  problems: Problem[];
}

/** Runs planned cases, which the caller has had approved. It throws, and leaves nothing, when no case could start. */
export async function runTests(host: Host, tests: PlannedTests, options: SuiteOptions): Promise<SuiteResult> {
  const evidence = new EvidenceFolder(host, options.out, options.signKey);
  const { engine, isolation } = await prepare(host, evidence, tests, options);
  evidence.write("plan.json", formatDocument(tests.plan), "open");
  const bench = { host, evidence, engine, update: options.update ?? false };
  const limit = pLimit(options.jobs ?? Math.min(8, host.pool.size + 1));
  const late: Problem[] = [];
  const results = await withProgress(host, `Running ${plural(tests.cases.length, "case")}`, undefined, () =>
    limit.map(tests.cases, (it) => runCase(bench, it)),
  ).finally(() => engine.close().catch((error) => late.push(...problemsOf(error))));
  const describe = (problems: readonly Problem[]) => summarise(tests, results, isolation, problems);
  const finished = await evidence.finish([...results.flatMap(({ problems }) => problems), ...late], (problems) => ({
    kind: "wdl-test",
    plan_digest: tests.digest,
    ...describe(problems),
  }));
  return { ...finished, results, suite: describe(finished.problems) };
}

/** Snapshots every fixture while the sandbox proves itself. */
async function prepare(
  host: Host,
  evidence: EvidenceFolder,
  { cases, runner, digest }: PlannedTests,
  { isolation, profile }: TestOptions,
): Promise<{ engine: Engine; isolation: IsolationRecord }> {
  const images = [...new Set(cases.flatMap((it) => Object.values(it.images.map)))];
  const request = {
    runner,
    isolation,
    profile,
    planDigest: digest,
    images,
    backing: "memory",
    disclosure: "open",
  } as const;
  const opening = openEngine(host, evidence, { ...request, wdlVersion: cases[0]?.description.wdl_version });
  try {
    const [engine, proof] = await gather([
      opening,
      opening.then((it) => it.proof()),
      ...cases.map((it) => verifyFixtureFiles(host, it.fixture, stageOf(evidence, it))),
    ]);
    return { engine, isolation: proof };
  } catch (error) {
    await opening.then((engine) => engine.close()).catch(() => {});
    evidence.discard();
    throw error;
  }
}

function summarise(
  { runner }: PlannedTests,
  results: readonly CaseResult[],
  isolation: IsolationRecord,
  problems: readonly Problem[],
): Suite {
  const cases = results.map(({ record }) => record);
  const count = (status: string) => cases.filter((it) => it.status === status).length;
  const failure = count("cancelled") > 0 ? "CANCELLED" : "FAILED";
  return {
    status: problems.length > 0 ? failure : count("updated") > 0 ? "UPDATED" : "PASSED",
    passed: count("passed"),
    failed: count("failed"),
    os_sandbox_established: isolation.established,
    runner: runner.identity,
    isolation,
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
