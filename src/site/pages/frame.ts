import { VERSION } from "../../core/version.ts";
import { renderDocument } from "../../report/html.ts";
import { html } from "../../report/markup.ts";
import { type Page, time } from "./parts.ts";

/** The site's own script and style sheet are all that a page may load. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

const SECTIONS = {
  index: "Overview",
  catalog: "Catalog",
  drafts: "Drafts",
  runs: "Runs",
  tests: "Tests",
  accuracy: "Accuracy",
  setup: "Set-up",
};

const LOCK = html`<svg viewBox="0 0 24 24" width="24" height="24" aria-hidden="true"><rect x="3" y="10" width="18" height="12" rx="3" fill="currentColor"/><path d="M7.5 10V7a4.5 4.5 0 0 1 9 0v3" fill="none" stroke="currentColor" stroke-width="2.2"/><path class="tick" d="m8.5 16 2.5 2.5 4.5-5" fill="none" stroke-width="2"/></svg>`;

/** Links are relative, so the site works from a disk, an artifact or any folder of a server. */
export function renderFrame({ path, section, title, body }: Page, builtAt: string, paths: ReadonlySet<string>): string {
  const root = path.includes("/") ? "../" : "";
  const links = Object.entries(SECTIONS)
    .filter(([name]) => paths.has(`${name}.html`))
    .map(([name, label]) => {
      const current = name === section && html` aria-current="${root ? "true" : "page"}"`;
      return html`<a href="${root}${name}.html"${current}>${label}</a>`;
    });
  const head = html`<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}site.css">
<script src="${root}site.js" defer></script>`;
  const page = html`<div class="top" role="banner"><a class="skip" href="#content">Skip to the content</a><div><span class="brand">${LOCK}Workflow Center</span><nav aria-label="Sections">${links}</nav></div></div>
<main id="content" tabindex="-1">
${body}
</main>
<footer>A read-only view, built ${time(builtAt)} by benchlock ${VERSION}. Times are UTC.</footer>`;
  return renderDocument(POLICY, `${title} · Workflow Center`, head, page);
}
