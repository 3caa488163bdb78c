import { type Problem, publish } from "../core/problems.ts";
import { plural, shellLine, some } from "../core/text.ts";
import type { StartedSuite } from "../wdl/fixtures/init.ts";
import type { Results } from "../wdl/fixtures/testing/run.ts";
import { type CaseRecord, type Suite, type TestPlan, titleOf } from "../wdl/fixtures/testing/schema.ts";
import type { DeclaredTask } from "../wdl/fixtures/untested.ts";
import { describeIsolation } from "./comparison.ts";
import type { TestCase, TestSuite } from "./junit.ts";
import { type Block, facts, type Report, type Table } from "./model.ts";
import { numeric, table } from "./table.ts";

/** What is known of a selection, beside its cases. */
interface Selected {
  plan_digest?: string;
  unchanged?: number;
  untested_tasks?: DeclaredTask[];
}

const SHOWN_FILES = 20;

export function startedReport({ file, cases, data }: StartedSuite): Report {
  const next = [
    ["benchlock", "pin", file],
    ["benchlock", "images", "lock", file],
    ["benchlock", "images", "pull", file],
    ["benchlock", "wdl", "test", file, "--yes", "--update"],
  ];
  return {
    outcome: "pass",
    title: `Wrote ${plural(cases.length, "case")} to ${file}; its inputs are placeholders`,
    blocks: [
      { kind: "list", title: "Name small files of your own in place of these", items: data },
      { kind: "code", title: "Then", text: next.map(shellLine).join("\n") },
    ],
  };
}

export function unchangedReport(selected: Selected): Report {
  const title = `Nothing ran: no change affects the ${plural(selected.unchanged ?? 0, "case")}`;
  return { outcome: "neutral", title, blocks: [untested(selected)] };
}

function untested({ untested_tasks: tasks = [] }: Selected): Block {
  const files = [...new Set(tasks.map(({ file }) => file))];
  const namesIn = (file: string) => tasks.flatMap((it) => (it.file === file ? [it.task] : []));
  const items = files.slice(0, SHOWN_FILES).map((file) => `${file}: ${some(namesIn(file), 12)}`);
  if (files.length > SHOWN_FILES) items.push(`and those of ${plural(files.length - SHOWN_FILES, "more file")}`);
  return { kind: "list", title: `No case runs ${plural(tasks.length, "task")}`, items };
}

function unchangedCount({ unchanged }: Selected): string | undefined {
  return unchanged ? `${plural(unchanged, "case")}, left out` : undefined;
}

export function testPlanReport({ cases, runner }: TestPlan, selected: Selected): Report {
  return {
    outcome: "neutral",
    title: `${plural(cases.length, "case")} planned; nothing ran`,
    blocks: [
      table("", cases, {
        Case: (it) => it.name,
        Runs: ({ target, bundle }) => `${target.kind} ${target.name}${bundle ? ` of ${bundle.name}` : ""}`,
        Images: (it) => [...new Set(Object.values(it.images))].join(", ") || "none",
      }),
      untested(selected),
      facts({ Unchanged: unchangedCount(selected), miniwdl: runner.miniwdl, "Plan digest": selected.plan_digest }),
    ],
  };
}

export function suiteReport(suite: Suite, evidence: Selected & { manifest_digest?: string; out?: string }): Report {
  const { invalid = [] } = suite;
  const all = plural(suite.cases.length + invalid.length, "case");
  return {
    outcome: ({ PASSED: "pass", UPDATED: "neutral", FAILED: "fail", CANCELLED: "fail" } as const)[suite.status],
    title: {
      PASSED: `${all} passed`,
      UPDATED: `Recorded the results of ${all}; review the changes`,
      FAILED: suite.failed > 0 ? `${suite.failed} of ${all} failed` : "The tests did not end cleanly",
      CANCELLED: `Cancelled after ${suite.passed} of ${all} passed`,
    }[suite.status],
    blocks: [
      casesTable(suite),
      { kind: "list", title: "Given less than they asked for", items: suite.cases.flatMap(clampedTasks) },
      untested(evidence),
      facts({
        Unchanged: unchangedCount(evidence),
        Sandbox: suite.isolation && (suite.isolation.established ? describeIsolation(suite.isolation) : "none"),
        "Plan digest": evidence.plan_digest,
        "Manifest digest": evidence.out && evidence.manifest_digest,
        Evidence: evidence.out,
      }),
    ],
  };
}

function casesTable({ cases, invalid = [] }: Suite): Table {
  const ran = table("", cases, {
    Case: (it) => it.name,
    Result: ({ status, problems }) => (status === "failed" ? `failed: ${problems[0]?.code}` : status),
    Tasks: numeric((it) => it.tasks.length),
    Assertions: numeric(({ assertions }) => `${assertions.filter(({ passed }) => passed).length}/${assertions.length}`),
    Seconds: numeric((it) => it.seconds.toFixed(1)),
  });
  const refused = invalid.map(({ name, problems }) => [name, `invalid: ${problems[0]?.code}`, "", "", ""]);
  return { ...ran, rows: [...ran.rows, ...refused] };
}

function clampedTasks({ name, tasks }: CaseRecord): string[] {
  const lines = tasks.map(({ task, clamped }) => [task, Object.keys(clamped).join(" and ")]);
  return [...new Set(lines.filter(([, what]) => what).map(([task, what]) => `${name}: ${task} (${what})`))];
}

/** One test for each case, and one more for any of `problems` that belongs to no case. */
export function junitSuite({ ran, invalid }: Results, problems: readonly Problem[]): TestSuite {
  const cases = [
    ...ran.map(({ record, problems }) => ({
      name: titleOf(record),
      seconds: record.seconds,
      fault: faultOf(problems, record.status === "failed" ? "failure" : "error"),
      skipped: record.status === "updated",
    })),
    ...invalid.map(({ name, problems }) => ({ name, fault: faultOf(problems, "error") })),
  ];
  const ofCases = new Set([...ran, ...invalid].flatMap((result) => result.problems));
  const fault = faultOf(
    problems.filter((it) => !ofCases.has(it)),
    "error",
  );
  return { name: "wdl", cases: [...cases, ...(fault ? [{ name: "the suite", fault }] : [])] };
}

function faultOf(problems: readonly Problem[], kind: "failure" | "error"): TestCase["fault"] {
  const [first] = problems;
  const detail = problems.map((it) => publish(it, { ci: true }).message).join("\n\n");
  return first && { kind, code: first.code, message: first.message, detail };
}
