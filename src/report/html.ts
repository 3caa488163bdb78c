import { createHash } from "node:crypto";
import type { PublishedProblem } from "../core/problems.ts";
import { VERSION } from "../core/version.ts";
import { curvesHtml } from "./html-curves.ts";
import { plotHtml } from "./html-plot.ts";
import { PRINT_STYLE } from "./html-print-style.ts";
import { SCRIPT } from "./html-script.ts";
import { STYLE } from "./html-style.ts";
import { tableHtml } from "./html-table.ts";
import { type Content, Html, html } from "./markup.ts";
import { type Block, formatPlace, pageBlocks, type Report } from "./model.ts";

/** The page runs its own script alone and fetches nothing, whatever its text holds. */
const POLICY = [
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'",
  `script-src 'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`,
].join("; ");

/** With fewer headings, a page needs no list of them. */
const LEAST_CONTENTS = 8;

/** One self-contained page: the outcome, then the problems, then the details. */
export function renderHtml(report: Report, problems: readonly PublishedProblem[] = []): string {
  const footer = `@page { @bottom-left { content: ${cssString(report.footer ?? report.title)}; } }`;
  return renderPage(report.title, reportHtml(report, problems), footer);
}

function cssString(text: string): string {
  return `"${text.replace(/[^\w:.,-]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`;
}

/** What a report and a page of the site have in common. */
export function renderDocument(policy: string, title: string, head: Content, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${title}</title>
${head}
</head>
<body>
${body}
</body>
</html>
`.source;
}

/** A page that holds its own style and script. `style` is trusted CSS. */
export function renderPage(title: string, content: Content, style = ""): string {
  const body = html`<main>\n${content}\n</main>\n<footer>benchlock ${VERSION}</footer>\n<script>${new Html(SCRIPT)}</script>`;
  return renderDocument(POLICY, title, html`<style>${new Html(STYLE + PRINT_STYLE + style)}</style>`, body);
}

export function reportHtml(report: Report, problems: readonly PublishedProblem[] = []): Html {
  const mark = { pass: "✓", fail: "✕", neutral: "" }[report.outcome];
  const blocks = pageBlocks(report);
  const links = blocks.flatMap(({ title }, at) => (title ? [html`<a href="#part-${at}">${title}</a>`] : []));
  return html`<header class="${report.outcome}">
<h1>${mark && html`<span class="mark" aria-hidden="true">${mark}</span>`}<span>${report.title}</span></h1>
${report.subtitle && html`<p class="subtitle">${report.subtitle}</p>`}
${report.cautions?.map((text) => html`<p class="caution">${text}</p>`)}
${problems.length > 0 && html`<ul class="problems">${problems.map(problemHtml)}</ul>`}
</header>
${links.length >= LEAST_CONTENTS && html`<nav class="contents" aria-label="Contents">${links}</nav>`}
${blocks.map((block, at) => html`<div id="part-${at}">${blockHtml(block)}</div>`)}`;
}

function problemHtml(problem: PublishedProblem): Html {
  const [first, ...rest] = problem.message.split("\n");
  const place = formatPlace(problem);
  return html`<li>${place && `${place}: `}${first} <code>${problem.code}</code>
${rest.length > 0 && html`<pre>${rest.join("\n")}</pre>`}${problem.hint && html`<p>${problem.hint}</p>`}</li>`;
}

/** Those that have anything to show. */
export function blocksHtml(...blocks: Block[]): Html {
  return html`${pageBlocks({ blocks }).map(blockHtml)}`;
}

function blockHtml(block: Block): Html {
  const { title } = block;
  const content = html`${"note" in block && block.note && html`<p class="guide">${block.note}</p>`}${contentHtml(block)}`;
  if (block.kind === "table" && block.appendix) return html`<details><summary>${title}</summary>${content}</details>\n`;
  return html`<section>${title && html`<h2>${title}</h2>`}${content}</section>\n`;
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
    case "curves":
      return curvesHtml(block);
    case "form":
      return html`<div class="form">${block.fields.map((field) => html`<span>${field}</span>`)}</div>`;
  }
}
