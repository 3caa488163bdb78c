import { blocksHtml } from "../../report/html.ts";
import { type Content, html } from "../../report/markup.ts";
import { type Block, formatPlace } from "../../report/model.ts";
import { table } from "../../report/table.ts";
import { suiteReport } from "../../report/wdl-tests.ts";
import { type CaseRecord, titleOf } from "../../wdl/fixtures/testing/schema.ts";
import type { Entry } from "../content/entries.ts";
import { stderrPath } from "../content/test-details.ts";
import { section } from "./parts.ts";

type Test = NonNullable<Entry["test"]>;

/** Fixtures are public, so a test's own messages and logs may be shown. */
export function testDetails({ suite, stderr }: Test): Content {
  const failed = suite.cases.filter(({ problems }) => problems.length > 0);
  const failures = [
    ...failed.map((it) => failure(titleOf(it), it.problems, logsOf(it, stderr))),
    ...(suite.invalid ?? []).map(({ name, problems }) => failure(name, problems, [])),
  ];
  const [cases, ...notes] = suiteReport(suite, { plan_digest: "" }).blocks.filter(({ kind }) => kind !== "facts");
  const blocks = [{ ...cases, title: "Cases" } as Block, ...notes, assertionsOf(suite.cases)];
  return [failures.length > 0 && section("What failed", failures), blocksHtml(...blocks)];
}

function failure(title: string, problems: CaseRecord["problems"], logs: Content): Content {
  const items = problems.map(({ source_line, ...it }) => {
    const line = source_line !== undefined && html`<pre tabindex="0">${source_line}</pre>`;
    return html`<li>${it.message.replace(`${title}: `, "")} <code>${it.code}</code>
${it.file && html`<p class="place">${formatPlace(it)}</p>`}${line}${it.hint && html`<p class="hint">${it.hint}</p>`}</li>`;
  });
  return html`<div class="failure alert"><h3>${title}</h3><ul class="problems">${items}</ul>${logs}</div>`;
}

function logsOf({ tasks }: CaseRecord, stderr: Test["stderr"]): Content {
  return tasks.map((task) => {
    const tail = stderr[stderrPath(task)];
    return (
      tail && html`<p class="place">The end of ${stderrPath(task)}</p><pre class="stderr" tabindex="0">${tail}</pre>`
    );
  });
}

function assertionsOf(cases: readonly CaseRecord[]): Block {
  const verdicts = cases
    .flatMap((it) => it.assertions.map((verdict) => ({ name: titleOf(it), ...verdict })))
    .sort((a, b) => Number(a.passed) - Number(b.passed));
  const listed = table("Assertions", verdicts, {
    Result: (it) => (it.passed ? "passed" : "failed"),
    Case: (it) => it.name,
    Check: ({ assertion }) => `${assertion.kind} ${"output" in assertion ? assertion.output : ""}`,
    Expected: ({ assertion }) => brief({ ...assertion, kind: undefined, output: undefined }),
    Observed: (it) => (it.passed ? "" : brief(it.observed)),
  });
  return { ...listed, outcomes: verdicts.map(({ passed }) => (passed ? "pass" : "fail")) };
}

/** An assertion's fields, or its one field's value alone. */
function brief(fields: unknown): string {
  const values = typeof fields === "object" && fields ? Object.values(fields).filter((it) => it !== undefined) : [];
  const text = JSON.stringify(values.length === 1 ? values[0] : fields) ?? "";
  return text.length > 120 ? `${text.slice(0, 120)}…` : text;
}
