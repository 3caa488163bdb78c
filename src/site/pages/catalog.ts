import { blocksHtml } from "../../report/html.ts";
import { html } from "../../report/markup.ts";
import { facts } from "../../report/model.ts";
import type { ShownBundle } from "../content/collect.ts";
import type { Entry } from "../content/entries.ts";
import { namesIn } from "../content/workflow.ts";
import { recentEntries } from "./entry-list.ts";
import { badge, findable, finder, heading, type Page, type State, section } from "./parts.ts";
import { type Scope, type Suggestion, suggest } from "./steps.ts";
import { interfaceOf, workflowSection } from "./workflow.ts";

export function bundlePath({ name, origin }: ShownBundle): string {
  return `bundles/${origin === "builtin" ? "" : `${origin}@`}${name}.html`;
}

function statesOf({ allowlisted, origin }: ShownBundle): [State, State] {
  return [
    allowlisted ? { label: "Allowlisted", tone: "pass" } : { label: "Not allowlisted", tone: "neutral" },
    { label: origin === "builtin" ? "Built in" : "Installed", tone: "neutral" },
  ];
}

export function catalogPage(bundles: readonly ShownBundle[], scope: Scope): Page {
  const facetsOf = (bundle: ShownBundle) => statesOf(bundle).map(({ label }) => label);
  const cards = bundles.map((bundle, index) => {
    const { id, version, name, description, tags, digest, workflow } = bundle;
    return html`<li${findable(index, [name, description, digest, ...tags, ...namesIn(workflow)], facetsOf(bundle))}>
<h2><a href="${bundlePath(bundle)}">${id} <small>${version}</small></a></h2><p class="about">${description}</p>
<p class="tags">${tags.map((tag) => html`<span>${tag}</span> `)}</p><p class="badges">${statesOf(bundle).map(badge)}</p></li>\n`;
  });
  const body = [
    heading("Catalog", {
      lead: "Every bundle here matched its digest. Only an allowlisted one may run on real inputs.",
    }),
    finder("bundles", bundles.map(facetsOf), html`<ul class="cards">${cards}</ul>`),
    suggest(scope, [
      ["Make a bundle from your own workflow.", ["bundle", "init", "MAIN.wdl", "--out", "BUNDLE"]],
      ["Add it to the catalog.", ["bundle", "install", "BUNDLE"]],
    ]),
  ];
  return { path: "catalog.html", section: "catalog", title: "Catalog", body };
}

export function bundlePage(bundle: ShownBundle, entries: readonly Entry[], scope: Scope): Page {
  const { name, description, digest, tags, license, workflow } = bundle;
  const record = facts({
    Digest: digest,
    "WDL version": workflow.graph?.wdl_version,
    Tags: tags.join(", ") || undefined,
    Licence: license,
  });
  const body = [
    heading(name, { states: statesOf(bundle), lead: description }),
    workflowSection(workflow),
    suggest(scope, suggestionsFor(bundle)),
    interfaceOf(workflow),
    recentEntries("Runs and tests", entries, "../"),
    section("Record", blocksHtml(record)),
  ];
  return { path: bundlePath(bundle), section: "catalog", title: name, body };
}

function suggestionsFor({ name, allowlisted }: ShownBundle): Suggestion[] {
  const inputs = [name, "--inputs", "INPUTS.json"];
  return allowlisted
    ? [
        ["Plan a run on your inputs, and get the digest to approve.", ["wdl", "plan", ...inputs]],
        ["Run what was approved.", ["wdl", "run", ...inputs, "--approve", "DIGEST"]],
      ]
    : [
        ["Test it, or the same WDL, on fixtures.", ["wdl", "test", "FIXTURES", "--yes", "--out", "EVIDENCE"]],
        ["Put it on the allowlist, from that evidence.", ["bundle", "promote", name, "--evidence", "EVIDENCE"]],
      ];
}
