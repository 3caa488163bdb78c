import { formatBytes, plural } from "../../core/text.ts";
import { describeIsolation } from "../../report/comparison.ts";
import { blocksHtml } from "../../report/html.ts";
import { html } from "../../report/markup.ts";
import { type Block, facts } from "../../report/model.ts";
import { resultBlocks } from "../../report/run.ts";
import { numeric, table } from "../../report/table.ts";
import type { TaskRecord } from "../../wdl/engine/records.ts";
import { EVIDENCE } from "../../wdl/runs/record.ts";
import type { Entry } from "../content/entries.ts";
import { hasFailed, stderrPath } from "../content/test-details.ts";
import { causesOf } from "./causes.ts";
import { entryPath, listOf, outcomeOf, VERIFICATION } from "./entry-list.ts";
import { heading, type Page, section } from "./parts.ts";
import { type Scope, type Suggestion, suggest } from "./steps.ts";
import { testDetails } from "./test-details.ts";

/** The pages that an entry can lead to, by a bundle's digest or a draft's ID. */
export type Subjects = ReadonlyMap<string, { name: string; path: string; allowlisted?: boolean }>;

const MEANINGS: Record<Entry["verification"], string> = {
  verified: "When this site was built, every file of the evidence had the hash that its manifest gives.",
  partial: "The files of this copy were intact. Restricted files were withheld from it, and so were not checked.",
  failed: "The evidence has been changed or damaged, or is not signed as demanded. Nothing that it says is shown.",
  unchecked: "This site was built without hashing the evidence, so this is only what its manifest claims.",
  absent: "There is no finished evidence.",
};

export function entryPage(entry: Entry, subjects: Subjects, scope: Scope): Page {
  const { subject, verification, causes, faults, test, run, kind } = entry;
  const related = [...new Set([...entry.bundles, entry.draft?.draft_id ?? ""])].flatMap(
    (key) => subjects.get(key) ?? [],
  );
  const title = `${{ "wdl-run": "Run of ", "wdl-test": test ? "Test of " : "" }[kind as string] ?? ""}${subject}`;
  const told = new Set(
    test && [...test.suite.cases, ...(test.suite.invalid ?? [])].flatMap((it) => it.problems.map(({ code }) => code)),
  );
  const body = [
    heading(title, { states: [outcomeOf(entry), VERIFICATION[verification]], lead: MEANINGS[verification] }),
    related.length > 0 &&
      html`<p class="related">${related.map(({ name, path }) => html`<a href="../${path}">${name}</a>`)}</p>`,
    !kind.startsWith("wdl-") && html`<p class="empty">This page shows no score and no callset.</p>`,
    causesOf("Why it does not verify", faults),
    test && testDetails(test),
    causesOf(
      "Why it did not succeed",
      causes.filter((code) => !told.has(code)),
    ),
    run && blocksHtml(failedTasks(entry, run), tasksTable(run.tasks), ...resultBlocks(run.result)),
    section("Record", blocksHtml(recordOf(entry))),
    suggest(scope, suggestionsFor(entry, subjects)),
  ];
  return { path: entryPath(entry), section: listOf(entry), title, body };
}

function recordOf(entry: Entry): Block {
  const { id, inHistory, started_at, finished_at, plan_digest, manifest_digest, run, test, draft } = entry;
  const isolation = run?.isolation ?? test?.suite.isolation;
  return facts({
    Run: inHistory ? id : undefined,
    Started: started_at?.slice(0, 19).replace("T", " "),
    Took: started_at && finished_at && `${((Date.parse(finished_at) - Date.parse(started_at)) / 1000).toFixed(1)} s`,
    Outputs: run?.outputs && `${plural(run.outputs.files, "file")}, ${formatBytes(run.outputs.bytes)}`,
    "Draft revision": test && draft && `${draft.revision}, ${draft.content_digest}`,
    Sandbox: isolation && (isolation.established ? describeIsolation(isolation) : "none"),
    "Plan digest": plan_digest,
    "Manifest digest": manifest_digest,
  });
}

function endOf({ exit_code, problem }: TaskRecord): string {
  return [exit_code !== null && `exit code ${exit_code}`, problem].filter(Boolean).join(", ");
}

/** A run's log may hold patient data, so the page only says where it is. */
function failedTasks({ id, inHistory }: Entry, { tasks }: NonNullable<Entry["run"]>): Block {
  const folder = inHistory ? `RUNS_ROOT/${id}/${EVIDENCE}` : "EVIDENCE";
  const items = tasks
    .filter(hasFailed)
    .map((it) => `${it.call} ended with ${endOf(it)}. Its log is ${folder}/${stderrPath(it)}`);
  return { kind: "list", title: "What failed", items };
}

function tasksTable(tasks: readonly TaskRecord[]): Block {
  const listed = table("Tasks", tasks, {
    Call: (it) => it.call,
    "Ended with": endOf,
    Seconds: numeric((it) => it.seconds.toFixed(1)),
    CPUs: numeric((it) => String(it.cpus)),
    "Memory limit": numeric((it) => formatBytes(it.memory_bytes)),
  });
  return { ...listed, outcomes: tasks.map(({ problem }) => (problem ? "fail" : "neutral")) };
}

function suggestionsFor(entry: Entry, subjects: Subjects): Suggestion[] {
  const { id, inHistory, status, manifest_digest, succeeded, test, draft, verification } = entry;
  const list: Suggestion[] = [];
  if (inHistory) list.push(["See its outputs and where its evidence lies.", ["runs", "show", id]]);
  if (status === "running") list.push(["Stop it.", ["runs", "cancel", id]]);
  if (verification === "failed" && !inHistory)
    list.push(["See what is wrong with the folder.", ["verify", "EVIDENCE"]]);
  else if (manifest_digest)
    list.push(["Check the evidence yourself.", ["verify", "EVIDENCE", "--expect", manifest_digest]]);
  if (!succeeded || !test || test.suite.left_out) return list;
  for (const bundle of [...new Set(entry.bundles)].flatMap((digest) => subjects.get(digest) ?? []))
    if (!bundle.allowlisted)
      list.push([`Allow ${bundle.name} to run.`, ["bundle", "promote", bundle.name, "--evidence", "EVIDENCE"]]);
  if (draft)
    list.push(
      [
        "Export the revision as a bundle.",
        ["draft", "export", draft.draft_id, "--revision", String(draft.revision), "--out", "BUNDLE"],
      ],
      ["Allow it to run, from this test.", ["bundle", "promote", "BUNDLE", "--evidence", "EVIDENCE"]],
    );
  return list;
}
