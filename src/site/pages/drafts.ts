import type { MissionReport } from "../../authoring/missions/report.ts";
import { plural, shortDigest } from "../../core/text.ts";
import { blocksHtml } from "../../report/html.ts";
import { html } from "../../report/markup.ts";
import { missionView } from "../../report/mission.ts";
import type { Revision, ShownDraft } from "../content/drafts.ts";
import type { Entry } from "../content/entries.ts";
import { namesIn } from "../content/workflow.ts";
import { outcomeOf, recentEntries } from "./entry-list.ts";
import { badge, empty, findable, finder, heading, itemTable, type Page, type State, section, time } from "./parts.ts";
import { type Scope, type Suggestion, suggest } from "./steps.ts";
import { diagnosticsOf, interfaceOf, workflowSection } from "./workflow.ts";

export function draftPath({ draft_id }: ShownDraft): string {
  return `drafts/${draft_id}.html`;
}

function readyMission({ missions, revision }: ShownDraft): MissionReport | undefined {
  return missions.find(({ status, draft }) => status === "ready_for_isolated_test" && draft?.revision === revision);
}

/** Of the newest revision only: an earlier one's test says nothing of it. `tests` are the draft's, newest first. */
export function draftState(draft: ShownDraft, tests: readonly Entry[]): State {
  const { diagnostics } = draft.workflow;
  if (diagnostics?.length) return { label: "Not valid", tone: "fail" };
  const own = tests.filter((it) => it.draft?.content_digest === draft.content_digest);
  // Each set of cases is judged by its last test, so that a pass of some does not hide the failure of others.
  const last = [...new Map(own.toReversed().map((it) => [it.plan_digest, it])).values()];
  if (last.some((it) => outcomeOf(it).tone === "fail")) return { label: "Failed a test", tone: "fail" };
  if (own.some(({ verification }) => verification === "failed"))
    return { label: "A test does not verify", tone: "warn" };
  const passes = last.filter((it) => outcomeOf(it).tone === "pass");
  if (passes.some(({ test }) => !test?.suite.left_out)) return { label: "Passed a test", tone: "pass" };
  if (passes.length > 0) return { label: "Passed only some cases", tone: "warn" };
  if (readyMission(draft)) return { label: "Ready for a test", tone: "warn" };
  return { label: diagnostics ? "Valid, not run" : "Not checked", tone: "neutral" };
}

export function draftsPage(drafts: readonly ShownDraft[], stateOf: (draft: ShownDraft) => State, scope: Scope): Page {
  const rows = drafts.map((draft, index) => {
    const { name, draft_id, content_digest, revision, saved_at } = draft;
    const state = stateOf(draft);
    const title = html`<a href="${draftPath(draft)}">${name}</a><small>${draft_id}</small>`;
    const words = [name, draft_id, content_digest, state.label, ...namesIn(draft.workflow)];
    const cells = [title, badge(state), plural(revision, "revision"), time(saved_at)];
    return { cells, attributes: findable(index, words, [state.label]) };
  });
  const list = finder(
    "drafts",
    drafts.map((it) => [stateOf(it).label]),
    itemTable("Drafts", ["Draft", "State", "History", "Saved"], rows),
  );
  const none = [
    empty("There is no draft yet."),
    suggest(scope, [["Start one from a folder of WDL.", ["draft", "create", "--from", "FOLDER"]]]),
  ];
  const body = [
    heading("Drafts", { lead: "WDL that is being written. No draft can run on real inputs." }),
    drafts.length > 0 ? list : none,
  ];
  return { path: "drafts.html", section: "drafts", title: "Drafts", body };
}

export function draftPage(draft: ShownDraft, tests: readonly Entry[], scope: Scope): Page {
  const { name, draft_id, revision, workflow, missions, revisions } = draft;
  const state = draftState(draft, tests);
  const body = [
    heading(name, { states: [state], lead: `Revision ${revision} of ${draft_id}.` }),
    diagnosticsOf(workflow),
    workflowSection(workflow),
    suggest(scope, suggestionsFor(draft, state)),
    interfaceOf(workflow),
    recentEntries("Tests", tests, "../"),
    missions.length > 0 && section("Missions", missions.map(missionDetails)),
    section("Revisions", itemTable("Revisions", ["Revision", "State", "Made", "Saved"], revisions.map(revisionRow))),
  ];
  return { path: draftPath(draft), section: "drafts", title: name, body };
}

function revisionRow({ revision, saved, valid }: Revision) {
  const name = html`Revision ${revision}<small>${saved && shortDigest(saved.content_digest)}</small>`;
  const made = saved && (saved.mission_id ? "in a mission" : "directly");
  const state: State = !saved
    ? { label: "Damaged", tone: "fail" }
    : valid === false
      ? { label: "Not valid", tone: "fail" }
      : { label: valid ? "Valid" : "Not checked", tone: "neutral" };
  return { cells: [name, badge(state), made, time(saved?.saved_at)] };
}

/** The view has no repair command, whose arguments are host paths. */
function missionDetails(mission: MissionReport, index: number) {
  const report = missionView(mission);
  return html`<details class="mission"${index === 0 && html` open`}><summary>${report.title}</summary>${blocksHtml(...report.blocks)}</details>`;
}

function suggestionsFor(draft: ShownDraft, { tone }: State): Suggestion[] {
  const { draft_id, revision, content_digest, workflow } = draft;
  const mission = readyMission(draft)?.mission_id;
  const expected = ["--expect-revision", String(revision), "--expect-digest", content_digest];
  const update: Suggestion = [
    "Store your own correction.",
    ["draft", "update", draft_id, "--from", "FOLDER", ...expected],
  ];
  const exported: Suggestion = [
    "Export it as a bundle, which a passing test of this revision can promote.",
    ["draft", "export", draft_id, "--revision", String(revision), "--out", "BUNDLE"],
  ];
  if (!workflow.diagnostics) return [["Check it.", ["draft", "validate", draft_id]]];
  if (workflow.diagnostics.length > 0)
    return [
      update,
      [
        "Or plan a mission in which your repair command corrects it.",
        ["mission", "plan", "--draft", draft_id, "--", "REPAIR"],
      ],
    ];
  if (tone === "fail") return [update];
  if (tone === "pass" || !mission) return [exported];
  const test = ["draft", "test", "FIXTURES", "--mission", mission];
  return [
    ["Plan a test of this revision, and get the digest to approve.", [...test, "--plan"]],
    ["Run what was approved.", [...test, "--approve", "DIGEST"]],
  ];
}
