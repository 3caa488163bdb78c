import { basename, dirname, join } from "node:path";
import { readDocument } from "../../core/document.ts";
import { type Host, mayRead } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { quote, some } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import type { Settings } from "../settings.ts";
import type { Bundle } from "./bundle.ts";
import { problem } from "./codes.ts";
import { isBundleFolder, readBundle } from "./folder.ts";
import { BUNDLE_MANIFEST, BUNDLE_NAME, ORIGIN_FILE, type Origin, originSchema } from "./manifest.ts";

/** A folder that keeps bundles as `ID/VERSION/`. */
export interface Shelf {
  origin: "builtin" | "installed";
  folder: string;
}

export interface ResolvedBundle extends Bundle {
  origin: Shelf["origin"] | "folder";
  installedFrom?: Origin;
}

/** In the order that they are searched: nothing installed can stand in for a built-in bundle. */
export function shelvesOf(host: Pick<Host, "installRoot">, { store_root }: Settings): Shelf[] {
  const builtin: Shelf = { origin: "builtin", folder: join(host.installRoot, "bundles") };
  return store_root ? [builtin, { origin: "installed", folder: join(store_root, "bundles") }] : [builtin];
}

/** True for `id@version`, a bundle's folder and its manifest; false for anything else, such as a WDL file. */
export function namesBundle(source: string): boolean {
  return BUNDLE_NAME.test(source) || basename(source) === BUNDLE_MANIFEST || isBundleFolder(source);
}

/** `id@version` always means the catalog's bundle; write `./id@version` for a folder of that name. */
export function resolveBundle(
  host: Pick<Host, "installRoot" | "agent">,
  settings: Settings,
  source: string,
): ResolvedBundle {
  const [, origin, id, version] = BUNDLE_NAME.exec(source) ?? [];
  if (!id && !mayRead(host, source)) fail(problem("bundle_not_found", `There is no bundle ${quote(source)}.`));
  if (!id || !version)
    return { ...readBundle(basename(source) === BUNDLE_MANIFEST ? dirname(source) : source), origin: "folder" };
  const shelves = shelvesOf(host, settings).filter((shelf) => !origin || shelf.origin === origin);
  const shelf = shelves.find(({ folder }) => isBundleFolder(join(folder, id, version)));
  if (shelf) return readShelved(shelf, id, version);
  const versions = shelves.flatMap((it) => shelved(it, id));
  const hint =
    versions.length > 0 ? `Its versions are ${some(versions)}.` : "`benchlock bundle list` shows the catalog.";
  return fail(problem("bundle_not_found", `There is no bundle ${quote(source)}.`, { hint }));
}

/** The versions of one bundle on a shelf. */
export function shelved({ folder }: Shelf, id: string): string[] {
  return listFolder(join(folder, id)).filter((version) => BUNDLE_NAME.test(`${id}@${version}`));
}

export function readShelved({ origin, folder }: Shelf, id: string, version: string): ResolvedBundle {
  const bundle = readBundle(join(folder, id, version));
  const record = origin === "installed" ? readDocument(join(bundle.folder, ORIGIN_FILE), originSchema) : undefined;
  if (bundle.name === `${id}@${version}` && (!record || record.value.digest === bundle.digest))
    return { ...bundle, origin, installedFrom: record?.value };
  const details = { file: bundle.folder, hint: "Remove the folder, and install the bundle again." };
  return fail(problem("bundle_altered", `This is no longer the bundle that was stored as ${id}@${version}.`, details));
}
