import { formatCount } from "../../core/text.ts";
import { type Content, type Html, html } from "../../report/markup.ts";

export type Tone = "pass" | "fail" | "warn" | "neutral";

/** A state in a word or two. The colour only repeats it. */
export interface State {
  label: string;
  tone: Tone;
}

export interface Page {
  /** At the site's root, or one folder below it. */
  path: string;
  /** The page of the navigation that it belongs under. */
  section: string;
  title: string;
  body: Content;
}

export function badge({ label, tone }: State): Html {
  return html`<span class="badge ${tone}">${label}</span>`;
}

export function heading(title: string, { lead, states = [] }: { lead?: string; states?: State[] } = {}): Html {
  return html`<div class="heading"><h1>${title}</h1>${states.length > 0 && html`<p class="badges">${states.map(badge)}</p>`}${lead && html`<p class="lead">${lead}</p>`}</div>`;
}

export function section(title: string, content: Content): Html {
  return html`<section><h2>${title}</h2>${content}</section>\n`;
}

export function time(iso: string | undefined): Content {
  return iso && html`<time datetime="${iso}">${iso.slice(0, 16).replace("T", " ")}</time>`;
}

/** A row's cells hold markup, which those of a report's table cannot. */
export function itemTable(
  label: string,
  columns: readonly string[],
  rows: readonly { cells: Content[]; attributes?: Html }[],
): Html {
  const head = columns.map((name) => html`<th scope="col">${name}</th>`);
  const body = rows.map(
    ({ cells, attributes }) => html`<tr${attributes}>${cells.map((it) => html`<td>${it}</td>`)}</tr>\n`,
  );
  return html`<div class="scroll rows"><table aria-label="${label}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** The script shows this many matches at a time, so the page is as quick with any number of items. */
const PAGE_SIZE = 100;

/** Makes an element one of a finder's items: `words` are searched, and `facets` are what its filters match. */
export function findable(index: number, words: readonly Content[], facets: readonly string[]): Html {
  return html` data-words="${words.map((word) => html`${word} `)}" data-facets="${facets.join("|")}"${index >= PAGE_SIZE && html` class="unshown"`}`;
}

/** A search box and filters over the `findable` items in `content`. Without scripts, all items show. */
export function finder(things: string, facets: readonly (readonly string[])[], content: Content): Html {
  const counts = new Map([["All", facets.length]]);
  for (const facet of facets.flat().sort()) counts.set(facet, (counts.get(facet) ?? 0) + 1);
  const filters = [...counts].map(
    ([name, count], index) =>
      html`<label><input type="radio" name="facet" value="${index > 0 && name}"${index === 0 && html` checked`}><span>${name} <b>${formatCount(count)}</b></span></label>`,
  );
  return html`<div data-finder="${things}" data-page-size="${PAGE_SIZE}">
<div class="finder scripted" role="search"><label class="search"><input type="search" aria-label="Search ${things}" placeholder="Search ${things}" autocomplete="off" spellcheck="false"><kbd aria-hidden="true">/</kbd></label>
<div class="filters" role="radiogroup" aria-label="Show">${filters}</div></div>
${content}
<p class="found scripted"><span role="status"></span><button type="button" data-more hidden>Show more</button></p></div>`;
}

export function empty(text: string): Html {
  return html`<p class="empty">${text}</p>`;
}
