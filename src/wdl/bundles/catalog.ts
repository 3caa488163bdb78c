import compareVersions from "semver/functions/compare-loose.js";
import * as z from "zod";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { compareText } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import type { Settings } from "../settings.ts";
import { allowlistEntry } from "./allowlist.ts";
import type { Bundle } from "./bundle.ts";
import { bundleIdSchema } from "./manifest.ts";
import { type ResolvedBundle, readShelved, shelved, shelvesOf } from "./resolve.ts";

export const catalogEntrySchema = z.object({
  name: z.string(),
  id: z.string(),
  version: z.string(),
  digest: digestSchema,
  origin: z.string().describe("builtin, installed or folder; or, in a snapshot, local, git or trs."),
  description: z.string().optional(),
  tags: z.array(z.string()),
  allowlisted: z.boolean().describe("Whether approved runs may use it."),
});

export type CatalogEntry = z.output<typeof catalogEntrySchema>;

export interface Listing<Found extends Bundle> {
  bundles: Found[];
  /** Of the bundles that could not be read. One damaged bundle does not hide the others. */
  problems: Problem[];
}

/** Every built-in and installed bundle, verified, by name and then by version. */
export function readCatalog(host: Pick<Host, "installRoot">, settings: Settings): Listing<ResolvedBundle> {
  return readEach(
    shelvesOf(host, settings).flatMap((shelf) =>
      listFolder(shelf.folder)
        .filter((id) => bundleIdSchema.safeParse(id).success)
        .flatMap((id) => shelved(shelf, id).map((version) => () => readShelved(shelf, id, version))),
    ),
  );
}

export function readEach<Found extends Bundle>(readers: readonly (() => Found)[]): Listing<Found> {
  const listing: Listing<Found> = { bundles: [], problems: [] };
  for (const read of readers) {
    try {
      listing.bundles.push(read());
    } catch (error) {
      listing.problems.push(...problemsOf(error));
    }
  }
  listing.bundles.sort(
    ({ manifest: a }, { manifest: b }) => compareText(a.id, b.id) || compareVersions(a.version, b.version),
  );
  return listing;
}

export function catalogEntry(bundle: Bundle & { origin: string }, settings: Settings): CatalogEntry {
  const { name, digest, origin, manifest } = bundle;
  const { id, version, description, tags = [] } = manifest;
  const allowlisted = Boolean(allowlistEntry(settings, bundle));
  return { name, id, version, digest, origin, description, tags, allowlisted };
}

/** True when every word is somewhere in the entry's name, origin, description or tags, in any case. */
export function matches({ name, origin, description = "", tags }: CatalogEntry, words: readonly string[]): boolean {
  const text = [`${origin}:${name}`, description, ...tags].join("\n").toLowerCase();
  return words.flatMap((word) => word.toLowerCase().split(/\s+/)).every((word) => text.includes(word));
}
