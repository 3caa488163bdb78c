import { readFileSync } from "node:fs";
import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny, markPublic, type Problem } from "../../core/problems.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import { tailOf } from "../../isolation/capture.ts";
import { problem } from "../codes.ts";
import type { RunRequest } from "../engine/context.ts";
import { type Engine, inputsFolder } from "../engine/engine.ts";
import { mapReferences } from "../fixtures/fixture.ts";
import { RECORDED } from "../fixtures/rules.ts";
import { differing, type Finished, judge } from "./observe.ts";
import type { Case } from "./plan.ts";
import type { CaseRecord, Verdict } from "./schema.ts";
import { type Assessment, anotherTime, recordAssertions, writeAssertions } from "./update.ts";

export interface Bench {
  host: Host;
  evidence: EvidenceFolder;
  engine: Engine;
  update: boolean;
}

export interface CaseResult {
  record: CaseRecord;
  /** With their places and excerpts, which the record leaves out. */
  problems: Problem[];
  warnings: Problem[];
}

/** Where a case's files are staged. */
export function stageOf(evidence: EvidenceFolder, { name }: Case): string {
  return join(inputsFolder(evidence), name);
}

export async function runCase(bench: Bench, testCase: Case): Promise<CaseResult> {
  const { name, planned } = testCase;
  const run = await finish(bench, testCase, requestOf(bench.evidence, testCase));
  const assessed = await assess(bench, testCase, run).catch(
    (error): Assessment => ({ verdicts: [], problems: [...problemsOf(error)], warnings: [] }),
  );
  const named = (list: readonly Problem[]) =>
    markPublic(list.map((it) => ({ ...it, message: `${name}: ${it.message}` })));
  const problems = named(assessed.problems);
  const cancelled = problems.some(({ kind }) => kind === "cancelled");
  const record: CaseRecord = {
    ...planned,
    status: cancelled ? "cancelled" : problems.length > 0 ? "failed" : bench.update ? "updated" : "passed",
    seconds: run.seconds,
    outputs: run.outputs,
    artifacts: run.artifacts,
    tasks: run.tasks,
    assertions: assessed.verdicts,
    problems: problems.map(({ code, message }) => ({ code, message })),
  };
  return { record, problems, warnings: named(assessed.warnings) };
}

async function finish({ engine, evidence }: Bench, { description }: Case, request: RunRequest): Promise<Finished> {
  return {
    ...(await engine.run(request)),
    description,
    root: evidence.root,
    outputsFolder: `${request.under}/outputs`,
  };
}

function requestOf(evidence: EvidenceFolder, testCase: Case): RunRequest {
  const { name, fixture, source, images, neighbours, planned } = testCase;
  const inputFolder = stageOf(evidence, testCase);
  const staged = (path: string) => join(inputFolder, path);
  return {
    source,
    task: fixture.value.source.task,
    inputs: mapReferences(fixture.value.inputs, staged),
    inputFolder,
    neighbours: Object.fromEntries(
      Object.entries(neighbours).map(([path, beside]) => [staged(path), beside.map(staged)]),
    ),
    images,
    budgets: planned.budgets,
    copyInputs: fixture.value.copy_inputs,
    under: `cases/${name}`,
  };
}

/** A failure that the WDL itself causes can be expected. A limit, a refusal or a fault of the machine never can. */
const EXPECTABLE = ["step_failed", "task_output_missing", "wdl_evaluation"];

function requireExpectedEnd({ planned }: Case, { problems }: Finished): void {
  if (!(planned.expects_failure && EXPECTABLE.includes(problems[0]?.code ?? ""))) failIfAny(problems);
}

async function assess(bench: Bench, testCase: Case, run: Finished): Promise<Assessment> {
  const { fixture } = testCase;
  requireExpectedEnd(testCase, run);
  const { verdicts, problems: unstable, warnings } = await (bench.update ? record : test)(bench, testCase, run);
  const mismatches = verdicts.flatMap((verdict, index) =>
    verdict.passed ? [] : [{ ...mismatch(verdict, run), ...fixture.locate(["assertions", index]) }],
  );
  const problems = [...mismatches, ...unstable];
  const assertions = verdicts.map(({ assertion }) => assertion);
  if (bench.update && problems.length === 0) writeAssertions(fixture, assertions);
  return { verdicts, problems, warnings };
}

async function test({ host }: Bench, { fixture }: Case, run: Finished): Promise<Assessment> {
  const verdicts = await Promise.all(fixture.value.assertions.map((assertion) => judge(host, run, assertion)));
  return { verdicts, problems: [], warnings: [] };
}

/** Only a second run can tell what is worth recording. */
async function record(bench: Bench, testCase: Case, run: Finished): Promise<Assessment> {
  const request = requestOf(bench.evidence, testCase);
  const again = await finish(bench, testCase, {
    ...request,
    under: `${request.under}/again`,
    env: await anotherTime(),
  });
  requireExpectedEnd(testCase, again);
  return recordAssertions(bench.host, testCase.fixture, run, again);
}

function mismatch({ assertion, observed }: Verdict, run: Finished): Problem {
  const { kind, output, ...expected } = { output: undefined, ...assertion };
  const show = (fields: object) => {
    const text = JSON.stringify(kind === "value_equals" ? Object.values(fields)[0] : fields);
    return text.length > 1000 ? `${text.slice(0, 1000)}…` : text;
  };
  const recordable = typeof observed !== "string" && RECORDED[kind];
  const fields = recordable && kind !== "value_equals" ? differing(assertion, observed as Record<string, unknown>) : [];
  const lines = [
    `expected: ${kind === "fails" ? "a failure " : ""}${show(expected)}`,
    `observed: ${typeof observed === "string" ? observed : show(observed as object)}`,
    ...(fields.length > 0 ? [`differs in: ${fields.join(", ")}`] : []),
    ...stderrOf(run),
  ];
  return problem(
    "assertion_failed",
    output ? `${kind} does not hold for ${output}.` : "The run did not fail as expected.",
    {
      excerpt: lines.join("\n"),
      hint: recordable ? "If the change is meant, record it with --update." : undefined,
    },
  );
}

/** Of the tasks that failed, or else of the last few that printed anything. */
function stderrOf({ tasks, root }: Finished): string[] {
  const failed = tasks.filter(({ problem }) => problem && problem !== "cancelled");
  const printed = (failed.length > 0 ? failed : tasks).flatMap(({ call, logs }) => {
    const tail = tailOf(readFileSync(join(root, logs, "stderr.txt")));
    return tail ? [`stderr of ${call}:\n${tail}`] : [];
  });
  return printed.slice(-3);
}
