import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Host } from "../../core/host.ts";
import { canonicalPath } from "../../core/paths.ts";
import { HISTORY_STYLE } from "../../report/history-plot.ts";
import { PRINT_STYLE } from "../../report/html-print-style.ts";
import { STYLE } from "../../report/html-style.ts";
import type { Center } from "../content/collect.ts";
import type { ShownDraft } from "../content/drafts.ts";
import type { Entry } from "../content/entries.ts";
import { accuracyPage } from "./accuracy.ts";
import { bundlePage, bundlePath, catalogPage } from "./catalog.ts";
import { draftPage, draftPath, draftState, draftsPage } from "./drafts.ts";
import { entryPage, type Subjects } from "./entry.ts";
import { entryListPage } from "./entry-list.ts";
import { renderFrame } from "./frame.ts";
import { overviewPage } from "./overview.ts";
import { setupPage } from "./setup.ts";
import type { Scope } from "./steps.ts";

const SHEETS = ["frame.css", "cards.css", "finder.css", "workflow.css", "narrow.css", "print.css"];

/** Every file of the site, by its path. `folders` are further host paths that no page may show. */
export function renderSite(
  collected: Center,
  host: Host,
  folders: readonly string[],
  scope: Scope,
): Map<string, string> {
  const center = masked(collected, hostPaths(collected, host, folders));
  const { bundles, drafts, entries } = center;
  const about = bySubject(entries);
  const stateOf = (draft: ShownDraft) => draftState(draft, about(draft.draft_id));
  const subjects: Subjects = new Map([
    ...bundles.map((it) => [it.digest, { name: it.name, path: bundlePath(it), allowlisted: it.allowlisted }] as const),
    ...drafts.map((it) => [it.draft_id, { name: it.name, path: draftPath(it), allowlisted: false }] as const),
  ]);
  const pages = [
    overviewPage(center, stateOf, scope),
    catalogPage(bundles, scope),
    draftsPage(drafts, stateOf, scope),
    entryListPage("runs", entries, scope),
    entryListPage("tests", entries, scope),
    ...(center.accuracy ? [accuracyPage(center.accuracy, scope)] : []),
    setupPage(center, scope),
    ...bundles.map((it) => bundlePage(it, about(it.digest), scope)),
    ...drafts.map((it) => draftPage(it, about(it.draft_id), scope)),
    ...entries.map((it) => entryPage(it, subjects, scope)),
  ];
  const paths = new Set(pages.map(({ path }) => path));
  const asset = (name: string) => readFileSync(join(host.installRoot, "runtime", "center", name), "utf8");
  return new Map([
    ...pages.map((page) => [page.path, renderFrame(page, center.built_at, paths)] as const),
    ["site.css", STYLE + PRINT_STYLE + HISTORY_STYLE + SHEETS.map(asset).join("")],
    ["site.js", asset("site.js")],
  ]);
}

/** Done before any page is made, since colouring, shortening and the search's lower case each take a path apart. */
function masked({ settings, ...shown }: Center, paths: RegExp): Center {
  const mask = (_: string, value: unknown) => (typeof value === "string" ? value.replace(paths, "[host path]") : value);
  return { ...JSON.parse(JSON.stringify(shown, mask)), settings };
}

/** The entries of each bundle and draft, found in one pass. */
function bySubject(entries: readonly Entry[]): (key: string) => Entry[] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries)
    for (const key of new Set([...entry.bundles, entry.draft?.draft_id ?? ""]))
      groups.get(key)?.push(entry) ?? groups.set(key, [entry]);
  return (key) => groups.get(key) ?? [];
}

/**
 * No page is given a host path, but people type them into sources and objectives. This matches each folder that
 * benchlock knows, and nothing after it: where a path ends in a shell command cannot be told.
 */
function hostPaths({ settings }: Center, { env, installRoot }: Host, folders: readonly string[]): RegExp {
  const { file, store_root, runs_root, input_roots, import_paths } = settings;
  const known = [
    ...folders,
    ...input_roots,
    ...import_paths,
    store_root,
    runs_root,
    file && dirname(file),
    env.HOME,
    installRoot,
    ".",
  ]
    .flatMap((it) => (it ? [resolve(it), canonicalPath(it)] : []))
    .filter((it) => it !== dirname(it) && it !== tmpdir())
    .sort((a, b) => b.length - a.length)
    .map((it) => it.replace(/[^\w/]/g, "\\$&"));
  // After a word comes the rest of another path, unless the word is an option or an escape, as in `-R/data` or `\t/data`.
  const start = String.raw`(?=/)(?<!(?<![\w.\\-])[\w.][\w.-]*)`;
  return new RegExp(String.raw`${start}(?:${[...new Set(known)].join("|")})(?![\w-])`, "g");
}
