import { appendFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import * as core from "@actions/core";
import { type Result, resultOfError } from "../../commands/define.ts";
import type { Host } from "../../core/host.ts";
import { isWithin } from "../../core/paths.ts";
import type { PublishedProblem } from "../../core/problems.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { inert, renderProblem, renderTerminal, unpainted } from "../../report/terminal.ts";

/** The runner keeps ten annotations of a type for each step, of 4,096 characters each. */
const MAX_ANNOTATIONS = 10;
const MAX_ANNOTATION_CHARACTERS = 4000;

/** Shows results in the log, as annotations and in the job summary. */
export class Reporter {
  readonly #annotated = { error: 0, warning: 0 };
  failed = false;

  async showingErrors(host: Host, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.show(resultOfError(error, host));
    }
  }

  warn(warning: PublishedProblem): void {
    this.#annotate("warning", inWorkspace(warning));
  }

  show({ ok, exitCode, report, condensed, ...all }: Result): void {
    const { problems, warnings } = condensed ?? all;
    if (report) core.info(renderTerminal({ ...report, plain: undefined }, unpainted));
    const [errors, cautions] = [problems.map(inWorkspace), warnings.map(inWorkspace)];
    for (const warning of cautions) this.#annotate("warning", warning);
    for (const error of errors) this.#annotate("error", error);
    this.failed ||= !ok;
    if (!ok) process.exitCode = Math.max(Number(process.exitCode ?? 0), exitCode);
    const summary = process.env.GITHUB_STEP_SUMMARY;
    if (!summary) return;
    const shown = report ?? { outcome: "fail", title: "benchlock stopped", blocks: [] };
    const used = statSync(summary, { throwIfNoEntry: false })?.size ?? 0;
    appendFileSync(summary, `${renderMarkdown(shown, [...errors, ...cautions], used)}\n`);
  }

  #annotate(level: "error" | "warning", problem: PublishedProblem): void {
    const { code, message, hint, file, line, column } = problem;
    const text = inert(hint ? `${message}\n${hint}` : message);
    this.#annotated[level] += 1;
    const fits = this.#annotated[level] <= MAX_ANNOTATIONS;
    const place = { title: code, file: file && inert(file), startLine: line, startColumn: column };
    if (fits) (level === "error" ? core.error : core.warning)(text.slice(0, MAX_ANNOTATION_CHARACTERS), place);
    // The log shows an annotation without its place.
    core.info(renderProblem(problem, level, unpainted).trimEnd());
  }
}

/** GitHub places an annotation only by its path from the repository's root. */
function inWorkspace(problem: PublishedProblem): PublishedProblem {
  const workspace = process.env.GITHUB_WORKSPACE ?? process.cwd();
  const path = problem.file && resolve(problem.file);
  return path && isWithin(workspace, path)
    ? { ...problem, file: relative(workspace, path).replaceAll("\\", "/") || "." }
    : problem;
}
