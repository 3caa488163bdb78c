import { type Problem, publish } from "../core/problems.ts";
import { plural } from "../core/text.ts";
import type { CaseResult } from "../wdl/fixtures/testing/case.ts";
import type { CaseRecord, Suite, TestPlan } from "../wdl/fixtures/testing/schema.ts";
import { describeIsolation } from "./comparison.ts";
import type { TestCase, TestSuite } from "./junit.ts";
import { facts, type Report } from "./model.ts";

export function testPlanReport({ cases, runner }: TestPlan, digest: string): Report {
  return {
    outcome: "neutral",
    title: `${plural(cases.length, "case")} planned; nothing ran`,
    blocks: [
      {
        kind: "table",
        columns: [{ label: "Case" }, { label: "Runs" }, { label: "Images" }],
        rows: cases.map(({ name, bundle, target, images }) => [
          name,
          `${target.kind} ${target.name}${bundle ? ` of ${bundle.name}` : ""}`,
          [...new Set(Object.values(images))].join(", ") || "none",
        ]),
      },
      facts({ miniwdl: runner.miniwdl, "Plan digest": digest }),
    ],
  };
}

export function suiteReport(
  suite: Suite,
  evidence: { plan_digest: string; manifest_digest?: string; out?: string },
): Report {
  const all = plural(suite.cases.length, "case");
  return {
    outcome: ({ PASSED: "pass", UPDATED: "neutral", FAILED: "fail", CANCELLED: "fail" } as const)[suite.status],
    title: {
      PASSED: `${all} passed`,
      UPDATED: `Recorded the results of ${all}; review the changes`,
      FAILED: suite.failed > 0 ? `${suite.failed} of ${all} failed` : "The tests did not end cleanly",
      CANCELLED: `Cancelled after ${suite.passed} of ${all} passed`,
    }[suite.status],
    blocks: [
      {
        kind: "table",
        columns: [
          { label: "Case" },
          { label: "Result" },
          ...["Tasks", "Assertions", "Seconds"].map((label) => ({ label, numeric: true })),
        ],
        rows: suite.cases.map(({ name, status, tasks, assertions, seconds, problems }) => [
          name,
          status === "failed" ? `failed: ${problems[0]?.code}` : status,
          String(tasks.length),
          `${assertions.filter(({ passed }) => passed).length}/${assertions.length}`,
          seconds.toFixed(1),
        ]),
      },
      { kind: "list", title: "Given less than they asked for", items: suite.cases.flatMap(clampedTasks) },
      facts({
        Sandbox: suite.isolation && (suite.isolation.established ? describeIsolation(suite.isolation) : "none"),
        "Plan digest": evidence.plan_digest,
        "Manifest digest": evidence.out && evidence.manifest_digest,
        Evidence: evidence.out,
      }),
    ],
  };
}

function clampedTasks({ name, tasks }: CaseRecord): string[] {
  const lines = tasks.map(({ task, clamped }) => [task, Object.keys(clamped).join(" and ")]);
  return [...new Set(lines.filter(([, what]) => what).map(([task, what]) => `${name}: ${task} (${what})`))];
}

/** One test for each case, and one more for any of `problems` that belongs to no case. */
export function junitSuite(results: readonly CaseResult[], problems: readonly Problem[]): TestSuite {
  const cases = results.map(({ record: { name, seconds, status }, problems }) => ({
    name,
    seconds,
    fault: faultOf(problems, status === "failed" ? "failure" : "error"),
    skipped: status === "updated",
  }));
  const ofCases = new Set(results.flatMap((result) => result.problems));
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
