import { Html, html } from "./markup.ts";
import type { Detail, Table } from "./model.ts";

/** A column may break inside a word only if it has one this long, so that short words stay whole beside it. */
const LONG_WORD = /\S{25}/;

export function tableHtml({ columns, rows, outcomes, details, causes }: Table): Html {
  const classes = columns.map(({ numeric }, at) =>
    numeric ? "number" : rows.some((row) => LONG_WORD.test(row[at] ?? "")) ? "text long-name" : "text",
  );
  const head = columns.map(({ label }, at) => html`<th scope="col" class="${classes[at]}">${label}</th>`);
  const starts = columns.map(({ label }, at) => html`<td class="${classes[at]}" data-label="${label}">`);
  const end = new Html("</td>");
  const body = rows.map((row, index) => {
    const [outcome = "neutral", cause] = [outcomes?.[index], causes?.[index]];
    const under = [
      ...(cause ? [html`<p>${cause.message} ${cause.hint} <code>${cause.code}</code></p>`] : []),
      ...(details?.[index] ?? []).map(detailHtml),
    ];
    return html`<tr class="${outcome}">${row.map((cell, at) => [starts[at], cell, end])}</tr>
${under.length > 0 && html`<tr class="${outcome} under"><td colspan="${columns.length}">${under}</td></tr>\n`}`;
  });
  return html`<div class="scroll ${columns.length > 3 && "wide"}" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function detailHtml({ text, items }: Detail): Html {
  return html`<p>${text}</p>${items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`}`;
}
