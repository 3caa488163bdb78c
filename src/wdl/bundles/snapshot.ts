import { readdirSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import type { Host } from "../../core/host.ts";
import { Failure, fail, failIfAny } from "../../core/problems.ts";
import { quote, some } from "../../core/text.ts";
import { type Bundle, parseManifest, verifyBundle } from "./bundle.ts";
import { type Listing, readEach } from "./catalog.ts";
import { problem } from "./codes.ts";
import { readBundleFile } from "./folder.ts";
import { gitTree, type Tree } from "./git-tree.ts";
import { BUNDLE_MANIFEST, BUNDLE_NAME, type Origin } from "./manifest.ts";
import { readTrsSnapshot, TRS_VERSION } from "./trs.ts";

/** Bundles that someone has already brought to this machine. Reading them fetches nothing and runs nothing. */
export interface Snapshot {
  folder: string;
  /** Read the folder as it is in this commit, whatever the working tree holds. */
  revision?: string;
}

export interface SnapshotBundle extends Bundle {
  origin: Origin["provider"];
  revision?: string;
}

const MARKERS = [BUNDLE_MANIFEST, TRS_VERSION];
/** Deep enough for `workflows/bundles/ID/VERSION/`. */
const SEARCH_DEPTH = 5;

export async function readSnapshot(
  host: Host,
  { folder, revision }: Snapshot,
  depth = SEARCH_DEPTH,
): Promise<Listing<SnapshotBundle>> {
  const isMarker = (path: string) => MARKERS.includes(posix.basename(path)) && path.split("/").length <= depth + 1;
  const tree = revision ? await gitTree(host, folder, revision, isMarker) : folderTree(folder, depth);
  return readEach(
    tree.markers.map((marker) => (): SnapshotBundle => {
      const place = join(folder, dirname(marker));
      const read = (path: string) => tree.read(posix.dirname(marker), path);
      if (basename(marker) === TRS_VERSION) return readTrsSnapshot(place, read);
      const manifest = parseManifest(read(BUNDLE_MANIFEST) as Buffer, place);
      return { ...verifyBundle(manifest, place, read), origin: revision ? "git" : "local", revision };
    }),
  );
}

/** The bundle in the folder `source`, or with `from`, the one that `source` names in that snapshot. */
export async function snapshotBundle(
  host: Host,
  source: string,
  { from, revision }: { from?: string; revision?: string },
): Promise<SnapshotBundle> {
  const folder = from ?? (basename(source) === BUNDLE_MANIFEST ? dirname(source) : source);
  if (!from && BUNDLE_NAME.test(source))
    fail(problem("bundle_not_found", `Where is ${source} to be found?`, { hint: "Name its snapshot with --from." }));
  const { bundles, problems } = await readSnapshot(host, { folder, revision }, from ? SEARCH_DEPTH : 0);
  if (!from) failIfAny(problems);
  const [found, ...others] = bundles.filter(({ name }) => !from || name === source);
  if (!found) {
    const hint =
      bundles.length > 0
        ? `It holds ${some(bundles.map(({ name }) => name))}.`
        : `A bundle's folder holds ${MARKERS.join(" or ")}.`;
    const message = from ? `The snapshot has no sound bundle ${quote(source)}.` : "There is no bundle in this folder.";
    throw new Failure([...problems, problem("bundle_not_found", message, { file: folder, hint })]);
  }
  const rival = others.find(({ digest }) => digest !== found.digest);
  if (!rival) return found;
  const details = { file: rival.folder, hint: "Name the folder of the one that you mean." };
  return fail(
    problem("bundle_conflict", `The snapshot holds two different bundles, ${found.name} and ${rival.name}.`, details),
  );
}

function folderTree(root: string, depth: number): Tree {
  const search = (under: string, left: number): string[] =>
    readdirSync(join(root, under), { withFileTypes: true }).flatMap((entry) => {
      const path = posix.join(under, entry.name);
      if (MARKERS.includes(entry.name)) return [path];
      return left > 0 && entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name) ? search(path, left - 1) : [];
    });
  return { markers: search("", depth).sort(), read: (folder, path) => readBundleFile(join(root, folder), path) };
}
