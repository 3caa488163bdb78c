import { existsSync } from "node:fs";
import { type Content, isWdl, sourceOf } from "../../authoring/drafts/content.ts";
import { type Draft, listDrafts, readDraft } from "../../authoring/drafts/drafts.ts";
import { validateContent } from "../../authoring/drafts/validate.ts";
import { listMissions } from "../../authoring/missions/missions.ts";
import { type MissionReport, missionReport } from "../../authoring/missions/report.ts";
import { Store } from "../../authoring/store.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { gather, type Problem } from "../../core/problems.ts";
import { holdsWdl } from "../../wdl/bundles/bundle.ts";
import { type CatalogEntry, catalogEntry, readCatalog } from "../../wdl/bundles/catalog.ts";
import type { Settings } from "../../wdl/settings.ts";
import { type Miniwdl, withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { type Description, describeSource } from "../../wdl/source/describe.ts";
import { graphSource } from "../../wdl/source/graph/build.ts";
import type { Graph } from "../../wdl/source/graph/schema.ts";
import { bundleSource, type WdlSource } from "../../wdl/source/source.ts";
import type { Entry, EntryOptions } from "./entries.ts";
import { readHistory } from "./history.ts";

/** WDL to be shown. What takes miniwdl is absent where there is none. */
export interface Workflow {
  entrypoint: string;
  files: Content["files"];
  graph?: Graph;
  declared?: Pick<Description, "inputs" | "outputs" | "description">;
  diagnostics?: Problem[];
}

export interface ShownBundle extends CatalogEntry {
  license?: string;
  workflow: Workflow;
}

export interface ShownDraft extends Omit<Draft, "content"> {
  workflow: Workflow;
  /** Newest first. */
  revisions: Omit<Draft, "content">[];
  missions: MissionReport[];
}

/** All that the site says. */
export interface Center {
  built_at: string;
  bundles: ShownBundle[];
  drafts: ShownDraft[];
  entries: Entry[];
  settings: Settings;
  miniwdl?: string;
  /** What could not be read. The site is built without it, and says so. */
  problems: Problem[];
  /** Which folders do not verify, for whoever builds the site. */
  warnings: Problem[];
}

export async function collectCenter(
  host: Host,
  settings: Settings,
  evidence: readonly string[],
  options: EntryOptions,
): Promise<Center> {
  const catalog = readCatalog(host, settings);
  const stored = readStore(host, settings);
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
    for (const { shown, source } of bundles) {
      await examine(miniwdl, source, shown.workflow);
      shown.description ??= shown.workflow.declared?.description ?? undefined;
    }
    for (const { shown, content } of stored.drafts) {
      await examine(miniwdl, sourceOf(content), shown.workflow);
      shown.workflow.diagnostics = (await validateContent(miniwdl, content)).problems;
    }
    return { version: (await miniwdl.runner()).identity.miniwdl, problems: [] };
  }).catch((error) => {
    host.signal.throwIfAborted();
    return { version: undefined, problems: problemsOf(error) };
  });
  const [examined, history] = await gather([examining, readHistory(host, settings, evidence, options)]);
  return {
    built_at: new Date().toISOString(),
    bundles: bundles.map(({ shown }) => shown),
    drafts: stored.drafts.map(({ shown }) => shown),
    entries: history.entries,
    settings,
    miniwdl: examined.version,
    warnings: history.warnings,
    problems: [...catalog.problems, ...stored.problems, ...history.problems, ...examined.problems],
  };
}

function readStore(
  { owner }: Host,
  { store_root }: Settings,
): { drafts: { shown: ShownDraft; content: Content }[]; problems: Problem[] } {
  if (!store_root || !existsSync(store_root)) return { drafts: [], problems: [] };
  const store = new Store(store_root, owner);
  const listed = listDrafts(store);
  const { missions, problems } = listMissions(store);
  const earlier = (id: string, revision: number) => {
    try {
      const { content, ...saved } = readDraft(store, id, revision);
      return [saved];
    } catch (error) {
      problems.push(...problemsOf(error));
      return [];
    }
  };
  const drafts = listed.drafts.map(({ content, ...draft }) => ({
    content,
    shown: {
      ...draft,
      workflow: { entrypoint: content.entrypoint, files: content.files.filter(({ path }) => isWdl(path)) },
      revisions: Array.from({ length: draft.revision }, (_, back) =>
        earlier(draft.draft_id, draft.revision - back),
      ).flat(),
      missions: missions.filter((it) => it.draft?.draft_id === draft.draft_id).map((it) => missionReport(it)),
    },
  }));
  return { drafts, problems: [...listed.problems, ...problems] };
}

async function examine(miniwdl: Miniwdl, source: WdlSource, workflow: Workflow): Promise<void> {
  const { graph } = await graphSource(miniwdl, source);
  workflow.graph = graph;
  if (graph.complete && graph.workflow) workflow.declared = await describeSource(miniwdl, source);
}
