import type { PublishedProblem } from "../core/problems.ts";
import { VERSION } from "../core/version.ts";
import { plotHtml } from "./html-plot.ts";
import { STYLE } from "./html-style.ts";
import { type Content, Html, html } from "./markup.ts";
import { type Block, formatPlace, pageBlocks, type Report, type Table } from "./model.ts";

/** The page runs no script and fetches nothing, whatever its text holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/** One self-contained page: the outcome, then the problems, then the details. */
export function renderHtml(report: Report, problems: readonly PublishedProblem[] = []): string {
  return renderPage(report.title, reportHtml(report, problems));
}

/** The frame of every page. `style` is trusted CSS. */
export function renderPage(title: string, body: Content, style = ""): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<style>${new Html(STYLE + style)}</style>
</head>
<body>
<main>
${body}
</main>
<footer>benchlock ${VERSION}</footer>
</body>
</html>
`.source;
}

export function reportHtml(report: Report, problems: readonly PublishedProblem[] = []): Html {
  const mark = { pass: "✓", fail: "✕", neutral: "" }[report.outcome];
  return html`<header class="${report.outcome}">
<h1>${mark && html`<span class="mark" aria-hidden="true">${mark}</span>`}<span>${report.title}</span></h1>
${problems.length > 0 && html`<ul class="problems">${problems.map(problemHtml)}</ul>`}
</header>
${pageBlocks(report).map(blockHtml)}`;
}

function problemHtml(problem: PublishedProblem): Html {
  const [first, ...rest] = problem.message.split("\n");
  const place = formatPlace(problem);
  return html`<li>${place && `${place}: `}${first} <code>${problem.code}</code>
${rest.length > 0 && html`<pre>${rest.join("\n")}</pre>`}${problem.hint && html`<p>${problem.hint}</p>`}</li>`;
}

export function blockHtml(block: Block): Html {
  const title = "title" in block && block.title;
  if (block.kind === "table" && block.appendix)
    return html`<details><summary>${title}</summary>${contentHtml(block)}</details>\n`;
  return html`<section>${title && html`<h2>${title}</h2>`}${contentHtml(block)}</section>\n`;
}

function contentHtml(block: Block): Html {
  switch (block.kind) {
    case "text":
      return html`<p>${block.text}</p>`;
    case "code":
      return html`<pre tabindex="0">${block.text}</pre>`;
    case "facts":
      return html`<dl>${block.facts.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
    case "list": {
      const short = block.items.every((item) => item.length < 64);
      return html`<ul class="${short ? "short" : "long"}">${block.items.map((item) => html`<li>${item}</li>`)}</ul>`;
    }
    case "table":
      return tableHtml(block);
    case "plot":
      return plotHtml(block);
  }
}

function tableHtml({ columns, rows, outcomes }: Table): Html {
  const align = (at: number) => (columns[at]?.numeric ? "number" : "text");
  const head = columns.map(({ label }, at) => html`<th scope="col" class="${align(at)}">${label}</th>`);
  const body = rows.map((row, index) => {
    const cells = row.map((cell, at) => html`<td class="${align(at)}" data-label="${columns[at]?.label}">${cell}</td>`);
    return html`<tr class="${outcomes?.[index] ?? "neutral"}">${cells}</tr>\n`;
  });
  return html`<div class="scroll ${columns.length > 3 && "wide"}" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}
