import { existsSync } from "node:fs";
import { type Content, isWdl } from "../../authoring/drafts/content.ts";
import { type Draft, listDrafts, readDraft } from "../../authoring/drafts/drafts.ts";
import { listMissions } from "../../authoring/missions/missions.ts";
import { type MissionReport, missionReport } from "../../authoring/missions/report.ts";
import { Store } from "../../authoring/store.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Problem } from "../../core/problems.ts";
import type { Workflow } from "./workflow.ts";

export interface Revision {
  revision: number;
  /** Absent when its record is damaged. */
  saved?: Omit<Draft, "content">;
  /** Absent until miniwdl has checked it. */
  valid?: boolean;
}

export interface ShownDraft extends Omit<Draft, "content"> {
  workflow: Workflow;
  /** Newest first. */
  revisions: Revision[];
  missions: MissionReport[];
}

export interface StoredDraft {
  shown: ShownDraft;
  content: Content;
  /** Of each revision that could be read. */
  contents: Map<Revision, Content>;
}

export function readDrafts(root: string | undefined, owner: string): { drafts: StoredDraft[]; problems: Problem[] } {
  if (!root || !existsSync(root)) return { drafts: [], problems: [] };
  const store = new Store(root, owner);
  const listed = listDrafts(store);
  const { missions, problems } = listMissions(store);
  const drafts = listed.drafts.map(({ content, ...draft }) => {
    const contents = new Map<Revision, Content>();
    const revisions = Array.from({ length: draft.revision }, (_, back) => {
      const it: Revision = { revision: draft.revision - back };
      try {
        const { content, ...saved } = readDraft(store, draft.draft_id, it.revision);
        it.saved = saved;
        contents.set(it, content);
      } catch (error) {
        problems.push(...problemsOf(error));
      }
      return it;
    });
    const shown = {
      ...draft,
      workflow: { entrypoint: content.entrypoint, files: content.files.filter(({ path }) => isWdl(path)) },
      revisions,
      missions: missions
        .filter((it) => it.draft?.draft_id === draft.draft_id)
        // Where its evidence lies is a host path.
        .map(({ evidence, ...mission }) => missionReport(mission)),
    };
    return { shown, content, contents };
  });
  return { drafts, problems: [...listed.problems, ...problems] };
}
