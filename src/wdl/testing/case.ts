import { readFileSync } from "node:fs";
import { join } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { markPublic, type Problem } from "../../core/problems.ts";
import type { EvidenceFolder } from "../../evidence/folder.ts";
import { tailOf } from "../../sandbox/capture.ts";
import { problem } from "../codes.ts";
import type { RunRequest } from "../engine/context.ts";
import { type Engine, inputsFolder } from "../engine/engine.ts";
import { mapReferences } from "../fixtures/fixture.ts";
import { type Finished, judge } from "./observe.ts";
import type { Case } from "./plan.ts";
import type { CaseRecord, Verdict } from "./schema.ts";
import { recorded, suggestAssertions, writeAssertions } from "./update.ts";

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
}

/** Where a case's files are staged. */
export function stageOf(evidence: EvidenceFolder, { name }: Case): string {
  return join(inputsFolder(evidence), name);
}

export async function runCase(bench: Bench, testCase: Case): Promise<CaseResult> {
  const { name, planned, description } = testCase;
  const request = requestOf(bench.evidence, testCase);
  const result = await bench.engine.run(request);
  const run = { ...result, description, root: bench.evidence.root, outputsFolder: `${request.under}/outputs` };
  const { verdicts, problems: found } = await assess(bench, testCase, run).catch((error) => ({
    verdicts: [],
    problems: problemsOf(error),
  }));
  const problems = markPublic(found.map((it) => ({ ...it, message: `${name}: ${it.message}` })));
  const cancelled = problems.some(({ kind }) => kind === "cancelled");
  const record: CaseRecord = {
    ...planned,
    status: cancelled ? "cancelled" : problems.length > 0 ? "failed" : bench.update ? "updated" : "passed",
    seconds: run.seconds,
    outputs: run.outputs,
    artifacts: run.artifacts,
    tasks: run.tasks,
    assertions: verdicts,
    problems: problems.map(({ code, message }) => ({ code, message })),
  };
  return { record, problems };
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

async function assess(
  { host, update }: Bench,
  { fixture, planned }: Case,
  run: Finished,
): Promise<{ verdicts: Verdict[]; problems: readonly Problem[] }> {
  const [cause] = run.problems;
  if (cause && !(planned.expects_failure && EXPECTABLE.includes(cause.code)))
    return { verdicts: [], problems: run.problems };
  const written = fixture.value.assertions;
  const assertions = update && written.length === 0 ? suggestAssertions(run) : written;
  const judged = await Promise.all(assertions.map((assertion) => judge(host, run, assertion)));
  const verdicts = update ? judged.map(recorded) : judged;
  const problems = verdicts.flatMap((verdict, index) =>
    verdict.passed ? [] : [{ ...mismatch(verdict, run), ...fixture.locate(["assertions", index]) }],
  );
  if (update && problems.length === 0)
    writeAssertions(
      fixture,
      verdicts.map(({ assertion }) => assertion),
    );
  return { verdicts, problems };
}

function mismatch({ assertion, observed }: Verdict, run: Finished): Problem {
  const { kind, output, ...expected } = { output: undefined, ...assertion };
  const show = (fields: object) => {
    const text = JSON.stringify(kind === "value_equals" ? Object.values(fields)[0] : fields);
    return text.length > 1000 ? `${text.slice(0, 1000)}…` : text;
  };
  const lines = [
    `expected: ${kind === "fails" ? "a failure " : ""}${show(expected)}`,
    `observed: ${typeof observed === "string" ? observed : show(observed as object)}`,
    ...stderrOf(run),
  ];
  const recordable = typeof observed !== "string" && kind !== "fails" && kind !== "contains";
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
