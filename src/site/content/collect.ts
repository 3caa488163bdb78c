import { sourceOf } from "../../authoring/drafts/content.ts";
import { validateContent } from "../../authoring/drafts/validate.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { gather, type Problem } from "../../core/problems.ts";
import { type History, readHistory } from "../../gate/history/history.ts";
import { holdsWdl } from "../../wdl/bundles/bundle.ts";
import { type CatalogEntry, catalogEntry, readCatalog } from "../../wdl/bundles/catalog.ts";
import type { Settings } from "../../wdl/settings.ts";
import { type Miniwdl, withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { bundleSource, type WdlSource } from "../../wdl/source/source.ts";
import { readDrafts, type ShownDraft, type StoredDraft } from "./drafts.ts";
import type { Entry, EntryOptions } from "./entries.ts";
import { readEntries } from "./folders.ts";
import { type Readiness, tryFolders, tryMachine } from "./readiness.ts";
import { examine, type Workflow } from "./workflow.ts";

export interface ShownBundle extends CatalogEntry {
  license?: string;
  workflow: Workflow;
}

/** All that the site says. */
export interface Center {
  built_at: string;
  bundles: ShownBundle[];
  drafts: ShownDraft[];
  entries: Entry[];
  /** Only when it was asked for. */
  accuracy?: History;
  settings: Settings;
  miniwdl?: string;
  readiness: Readiness;
  /** What could not be read. The site is built without it, and says so. */
  problems: Problem[];
  /** Which folders do not verify or have no scores, for whoever builds the site. */
  warnings: Problem[];
}

export interface Sources {
  settings: Settings;
  /** Holds the drafts, in place of the settings' store. The commands that take bundles know only the latter. */
  store?: string;
  evidence: readonly string[];
  /** Show the scores of the evidence, and of the history on these branches. */
  accuracy?: { branches: readonly string[] };
}

export async function collectCenter(host: Host, sources: Sources, options: EntryOptions): Promise<Center> {
  const catalog = readCatalog(host, sources.settings);
  const settings = { ...sources.settings, store_root: sources.store ?? sources.settings.store_root };
  const stored = readDrafts(settings.store_root, host.owner);
  const bundles = catalog.bundles.map((bundle) => {
    const files = [...bundle.files]
      .map(([path, bytes]) => ({ path, text: String(bytes) }))
      .filter(({ path }) => holdsWdl(path, bundle.manifest));
    const workflow: Workflow = { entrypoint: bundle.manifest.entrypoint, files };
    return {
      shown: { ...catalogEntry(bundle, settings), license: bundle.manifest.license, workflow },
      source: bundleSource(bundle),
    };
  });
  const examining = withMiniwdl(host, async (miniwdl) => {
    const version = (await miniwdl.runner()).identity.miniwdl;
    const [machine] = await gather([tryMachine(host, settings), examineAll(miniwdl, bundles, stored.drafts)]);
    return { version, machine, problems: [] };
  }).catch((error) => {
    host.signal.throwIfAborted();
    return { version: undefined, machine: { images: false }, problems: problemsOf(error) };
  });
  const [examined, found, history] = await gather([
    examining,
    readEntries(host, settings, sources.evidence, options),
    sources.accuracy && readHistory(host, { ...sources.accuracy, folders: sources.evidence, key: options.key }),
  ]);
  return {
    built_at: new Date().toISOString(),
    bundles: bundles.map(({ shown }) => shown),
    drafts: stored.drafts.map(({ shown }) => shown),
    entries: found.entries,
    accuracy: history && { runs: history.runs, unverified: history.unverified },
    settings,
    miniwdl: examined.version,
    readiness: { ...examined.machine, ...tryFolders(settings) },
    warnings: [...found.warnings, ...(history?.warnings ?? [])],
    problems: [
      ...catalog.problems,
      ...stored.problems,
      ...found.problems,
      ...examined.problems,
      ...(history?.problems ?? []),
    ],
  };
}

async function examineAll(
  miniwdl: Miniwdl,
  bundles: readonly { shown: ShownBundle; source: WdlSource }[],
  drafts: readonly StoredDraft[],
): Promise<void> {
  for (const { shown, source } of bundles) {
    await examine(miniwdl, source, shown.workflow);
    shown.description ??= shown.workflow.declared?.description ?? undefined;
  }
  for (const { shown, content, contents } of drafts) {
    await examine(miniwdl, sourceOf(content), shown.workflow);
    for (const [it, revised] of contents) {
      const { problems } = await validateContent(miniwdl, revised);
      it.valid = problems.length === 0;
      if (it.revision === shown.revision) shown.workflow.diagnostics = problems;
    }
  }
}
