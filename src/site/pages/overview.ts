import { formatCount, plural } from "../../core/text.ts";
import { html } from "../../report/markup.ts";
import type { Center } from "../content/collect.ts";
import type { ShownDraft } from "../content/drafts.ts";
import type { Entry } from "../content/entries.ts";
import { listOf, outcomeOf, recentEntries, VERIFICATION } from "./entry-list.ts";
import { badge, heading, type Page, type State, section } from "./parts.ts";
import { featuresOf } from "./setup.ts";
import { firstTest, type Scope } from "./steps.ts";

export function overviewPage(center: Center, stateOf: (draft: ShownDraft) => State, scope: Scope): Page {
  const { bundles, drafts, entries } = center;
  const runs = entries.filter((it) => listOf(it) === "runs");
  const tests = entries.filter((it) => listOf(it) === "tests");
  const passing = (list: Entry[]) => list.filter((it) => outcomeOf(it).tone === "pass").length;
  const tiles: [page: string, label: string, count: number, part: string][] = [
    ["catalog", "Bundles", bundles.length, `${formatCount(bundles.filter((it) => it.allowlisted).length)} allowlisted`],
    [
      "drafts",
      "Drafts",
      drafts.length,
      `${formatCount(drafts.filter((it) => it.workflow.diagnostics?.length === 0).length)} known to be valid`,
    ],
    ["runs", "Runs", runs.length, `${formatCount(passing(runs))} shown to have succeeded`],
    ["tests", "Tests", tests.length, `${formatCount(passing(tests))} shown to have passed`],
  ];
  const features = featuresOf(center, scope);
  const notices = [
    ...concerns("runs", "run", runs.map(concernOf)),
    ...concerns("tests", "test", tests.map(concernOf)),
    ...concerns("drafts", "draft", drafts.map(stateOf)),
    ...(center.problems.length > 0
      ? [
          html`<li><a href="setup.html">${badge({ label: "Incomplete", tone: "warn" })} ${plural(center.problems.length, "problem")} in building this site</a></li>`,
        ]
      : []),
  ];
  const body = [
    heading("Overview", { lead: "The workflows that this team has, is writing, has tested and has run." }),
    html`<ul class="tiles">${tiles.map(([page, label, count, part]) => html`<li><a href="${page}.html"><span>${label}</span> <b>${formatCount(count)}</b> <small>${count > 0 ? part : "none yet"}</small></a></li>`)}</ul>`,
    notices.length > 0 && section("Worth a look", html`<ul class="notices">${notices}</ul>`),
    recentEntries("Latest runs and tests", entries, ""),
    entries.length + drafts.length === 0 && firstTest(scope),
    section(
      "Set-up",
      html`<p><a href="setup.html">${features.filter(({ fix }) => !fix).length} of ${features.length} features are on.</a></p>`,
    ),
  ];
  return { path: "index.html", section: "index", title: "Overview", body };
}

function concernOf(entry: Entry): State {
  return entry.verification === "failed" ? VERIFICATION.failed : outcomeOf(entry);
}

/** One line for each state that calls for a person, leading to the list with that filter set. */
function concerns(page: string, noun: string, states: readonly State[]) {
  const pressing = states.filter(({ tone }) => tone === "fail" || tone === "warn");
  return [...new Map(pressing.map((it) => [it.label, it])).values()].map((state) => {
    const count = pressing.filter(({ label }) => label === state.label).length;
    return html`<li><a href="${page}.html#${String(new URLSearchParams({ show: state.label }))}">${badge(state)} ${plural(count, noun)}</a></li>`;
  });
}
