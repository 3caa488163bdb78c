import { plural } from "../../core/text.ts";
import { type Content, type Html, html } from "../../report/markup.ts";
import { titleOf } from "../../wdl/fixtures/testing/schema.ts";
import type { Entry } from "../content/entries.ts";
import { badge, empty, findable, finder, heading, itemTable, type Page, type State, section, time } from "./parts.ts";
import { firstTest, type Scope, suggest } from "./steps.ts";

export const VERIFICATION: Record<Entry["verification"], State> = {
  verified: { label: "Verified", tone: "pass" },
  partial: { label: "Partial copy", tone: "warn" },
  failed: { label: "Does not verify", tone: "fail" },
  unchecked: { label: "Not checked", tone: "warn" },
  absent: { label: "No evidence", tone: "neutral" },
};

const RECENT = 10;

/** The list that an entry is in, and the folder of its page. */
export function listOf({ kind }: Entry): "runs" | "tests" {
  return kind === "wdl-run" ? "runs" : "tests";
}

export function entryPath(entry: Entry): string {
  return `${listOf(entry)}/${entry.id}.html`;
}

/** Green takes a success and evidence that was checked. Evidence that does not verify shows no outcome at all. */
export function outcomeOf({ kind, status, succeeded, verification }: Entry): State {
  if (verification === "failed") return { label: "Unknown", tone: "neutral" };
  // A comparison that ran to its end has passed nothing: only a gate judges it.
  if (!kind.startsWith("wdl-"))
    return succeeded ? { label: "Finished", tone: "neutral" } : { label: "Failed", tone: "fail" };
  const label = status.charAt(0).toUpperCase() + status.slice(1);
  if (succeeded) return { label, tone: verification === "unchecked" ? "neutral" : "pass" };
  return { label, tone: /failed|interrupted/.test(status) ? "fail" : "neutral" };
}

function facetsOf(entry: Entry): string[] {
  const doubt =
    entry.verification === "verified" || entry.verification === "absent"
      ? []
      : [VERIFICATION[entry.verification].label];
  return entry.verification === "failed" ? doubt : [outcomeOf(entry).label, ...doubt];
}

function row(entry: Entry, root: string, attributes?: Html) {
  const name = html`<a href="${root}${entryPath(entry)}">${entry.subject}</a><small>${entry.kind.replace("wdl-", "")} ${entry.id}</small>`;
  const cells = [name, badge(outcomeOf(entry)), badge(VERIFICATION[entry.verification]), time(entry.started_at)];
  return { cells, attributes };
}

const COLUMNS = ["What", "Outcome", "Evidence", "Started"];

/** The newest few, for a page whose way to the site's root is `root`. */
export function recentEntries(title: string, entries: readonly Entry[], root: string): Content {
  const rest =
    entries.length > RECENT &&
    html`<p class="caption">The newest ${RECENT} of ${plural(entries.length, "entry", "entries")}.</p>`;
  const rows = entries.slice(0, RECENT).map((entry) => row(entry, root));
  return entries.length > 0 && section(title, [itemTable(title, COLUMNS, rows), rest]);
}

const LISTS = {
  runs: {
    title: "Runs",
    lead: "Approved runs of allowlisted bundles on real inputs.",
    none: (scope: Scope) => [
      empty("There has been no run yet."),
      suggest(scope, [
        ["Plan a run, and get the digest to approve.", ["wdl", "plan", "BUNDLE", "--inputs", "INPUTS.json"]],
      ]),
    ],
  },
  tests: {
    title: "Tests",
    lead: "Fixture tests, and any comparisons whose evidence was given.",
    none: (scope: Scope) => [empty("No test has been kept yet."), firstTest(scope)],
  },
};

/** Every case, task and bundle. The shards of a scatter go by their call's name. */
function namesOf({ test, run, draft }: Entry): Set<string | undefined> {
  const { cases = [], invalid = [] } = test?.suite ?? {};
  const tasks = run?.tasks ?? cases.flatMap((it) => it.tasks);
  return new Set([
    ...cases.flatMap((it) => [titleOf(it), it.target.name, it.bundle?.name]),
    ...invalid.map(({ name }) => name),
    ...tasks.flatMap(({ task, call }) => [task, ...call.split("/").map((it) => it.replace(/-.*/, ""))]),
    draft?.draft_id,
  ]);
}

export function entryListPage(name: keyof typeof LISTS, all: readonly Entry[], scope: Scope): Page {
  const entries = all.filter((it) => listOf(it) === name);
  const { title, lead, none } = LISTS[name];
  const rows = entries.map((it, index) => {
    const digests = [it.plan_digest, it.manifest_digest];
    const words = [it.id, it.subject, it.kind, it.started_at?.slice(0, 10), ...digests, ...namesOf(it), ...it.causes];
    return row(it, "", findable(index, [...words, ...facetsOf(it)], facetsOf(it)));
  });
  const list = entries.length > 0 ? finder(name, entries.map(facetsOf), itemTable(title, COLUMNS, rows)) : none(scope);
  return { path: `${name}.html`, section: name, title, body: [heading(title, { lead }), list] };
}
