import { join } from "node:path";
import { formatDocument } from "../../core/document.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { configuredRoot, openPrivateRoot } from "../private-root.ts";
import type { Settings } from "../settings.ts";
import { problem } from "./codes.ts";
import { isBundleFolder, writeBundle } from "./folder.ts";
import { ORIGIN_FILE, type Origin } from "./manifest.ts";
import { type ResolvedBundle, readShelved, resolveBundle, shelvesOf } from "./resolve.ts";
import type { SnapshotBundle } from "./snapshot.ts";

/** Copies a bundle into the store. A name and version keep their first contents for good, and gain no right to run. */
export function installBundle(
  host: Host,
  settings: Settings,
  bundle: SnapshotBundle,
): { stored: ResolvedBundle; added: boolean } {
  const store = openPrivateRoot(configuredRoot(settings, "store_root"), "store root");
  const { id, version } = bundle.manifest;
  const shelf = { origin: "installed", folder: join(store.path, "bundles") } as const;
  const isStored = () => shelvesOf(host, settings).some(({ folder }) => isBundleFolder(join(folder, id, version)));
  if (!isStored()) {
    const origin: Origin = { provider: bundle.origin, revision: bundle.revision, digest: bundle.digest };
    store.recheck();
    try {
      writeBundle(bundle, join(shelf.folder, id, version), { [ORIGIN_FILE]: formatDocument(origin) });
      return { stored: readShelved(shelf, id, version), added: true };
    } catch (error) {
      // Of two installs that race, the later is judged against the earlier.
      if (!isStored()) throw error;
    }
  }
  const stored = resolveBundle(host, settings, bundle.name);
  if (stored.digest === bundle.digest) return { stored, added: false };
  const message = `The ${stored.origin} ${bundle.name} has the digest ${stored.digest}, and this one has ${bundle.digest}.`;
  return fail(problem("bundle_conflict", message, { file: bundle.folder, hint: "Give this one a new version." }));
}
