import * as z from "zod";
import { type Change, pinsOf } from "../../authoring/drafts/content.ts";
import { type Draft, exactRevision, readDraft, revisionSchema } from "../../authoring/drafts/drafts.ts";
import { readFolder } from "../../authoring/drafts/folder.ts";
import { Store } from "../../authoring/store.ts";
import type { Digest } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { digestSchema } from "../../core/schemas.ts";
import { type Block, facts } from "../../report/model.ts";
import { bundleFileSchema } from "../../wdl/bundles/manifest.ts";
import { configuredRoot } from "../../wdl/private-root.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { described } from "../define.ts";
import { configOption, ownerOption, pathSchema } from "../options.ts";
import { loadingOptions } from "../wdl/options.ts";

export const storeOptions = {
  store: described(
    pathSchema.optional(),
    "DIR",
    "The private folder that holds drafts, in place of the `store_root` setting.",
  ),
  owner: ownerOption,
  config: configOption,
};

export interface StoreInput {
  store?: string;
  owner?: string;
  config?: string;
}

export function openStore({ store, owner, config }: StoreInput, host: Host): Store {
  return new Store(store ?? configuredRoot(loadSettings(config), "store_root"), owner ?? host.owner);
}

export const draftArgument = described(z.string().min(1), "ID", "The draft's ID.");

/** Taken by whatever reads one revision. */
export const revisionOptions = {
  draft_id: draftArgument,
  revision: described(z.int().positive().optional(), "N", "The revision. Without it, the newest."),
  expect_digest: described(digestSchema.optional(), "DIGEST", "Stop unless the revision has this content digest."),
};

export function chosenRevision(
  store: Store,
  input: { draft_id: string; revision?: number; expect_digest?: Digest },
): Draft {
  return readDraft(store, input.draft_id, input.revision, input.expect_digest);
}

export const nameOption = described(
  z.string().min(1).max(200).optional(),
  "NAME",
  "What to call the draft. Without it, after its workflow.",
);

export const contentOptions = {
  from: described(
    pathSchema.optional(),
    "DIR",
    "Take the WDL files under this folder, or a bundle's files, as the whole content.",
  ),
  files: described(
    z.record(z.string(), z.string()).default({}),
    "PATH=TEXT",
    "Files to add or replace: from each relative path to its whole text.",
  ),
  entrypoint: described(pathSchema.optional(), "PATH", "The main WDL file, where that is not plain from the files."),
  no_quant_check: loadingOptions.no_quant_check,
};

type ContentInput = Partial<z.output<z.ZodObject<typeof contentOptions>>> & StoreInput;

export async function changeFrom({ from, files, entrypoint, no_quant_check, config }: ContentInput): Promise<Change> {
  const folder = from === undefined ? {} : await readFolder(from);
  // A bundle says for itself how strictly it is checked.
  const loose = no_quant_check || (!folder.metadata && !loadSettings(config).quant_check);
  return { ...folder, files: { ...folder.files, ...files }, entrypoint: entrypoint ?? folder.entrypoint, loose };
}

export const draftSchema = revisionSchema.extend({
  latest_revision: z.int(),
  name: z.string(),
  saved_at: z.string(),
  entrypoint: z.string(),
  files: z.array(bundleFileSchema),
});

export function summaryOf(draft: Draft): z.output<typeof draftSchema> {
  const { latest_revision, name, saved_at, content } = draft;
  return {
    ...exactRevision(draft),
    latest_revision,
    name,
    saved_at,
    entrypoint: content.entrypoint,
    files: pinsOf(content),
  };
}

export function draftFacts(draft: z.output<typeof draftSchema>): Block[] {
  const { draft_id, revision, latest_revision, content_digest, entrypoint, files } = draft;
  return [
    facts({
      Draft: draft_id,
      Revision: revision === latest_revision ? revision : `${revision} of ${latest_revision}`,
      "Content digest": content_digest,
    }),
    {
      kind: "list",
      title: "Files",
      items: files.map(({ path }) => (path === entrypoint ? `${path} (entrypoint)` : path)),
    },
  ];
}
