import { statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";
import { linkProblem } from "./folder.ts";
import { MAX_BUNDLE_FILE_BYTES } from "./manifest.ts";

/** A partial clone would otherwise fetch what it lacks, and a replacement ref would put other bytes under the commit. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", GIT_NO_REPLACE_OBJECTS: "1" };
const LINK_MODE = "120000";

export interface Tree {
  /** The manifests and TRS markers in it. */
  markers: string[];
  read(folder: string, path: string): Buffer | undefined;
}

/** A folder as one commit has it, read from the repository's objects: no hook or filter runs. */
export async function gitTree(
  host: Host,
  folder: string,
  revision: string,
  isMarker: (path: string) => boolean,
): Promise<Tree> {
  statSync(folder);
  const git = async (args: string[], input?: Buffer) => {
    const { exitCode, stdout, stderr } = await host.git(args, { cwd: folder, env: OFFLINE, input });
    if (exitCode === 0) return stdout;
    const details = {
      file: folder,
      excerpt: stderr.trim(),
      hint: "Name a folder of a clone, and fetch the commit first.",
    };
    return fail(problem("snapshot_revision", `Git cannot read commit ${revision} here.`, details));
  };
  const entries = (await git(["ls-tree", "-r", "-l", "-z", `${revision}^{commit}`]))
    .toString()
    .split("\0")
    .flatMap((line) => {
      const [, mode, object, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
      return path ? [{ mode, object, size: Number(size), path }] : [];
    });
  const markers = entries.map(({ path }) => path).filter(isMarker);
  const within = markers.map((marker) => marker.slice(0, -posix.basename(marker).length));
  const wanted = entries.filter(
    ({ path, size }) => size <= MAX_BUNDLE_FILE_BYTES && within.some((prefix) => path.startsWith(prefix)),
  );
  const batch = await git(["cat-file", "--batch"], Buffer.from(wanted.map(({ object }) => `${object}\n`).join("")));
  const blobs = new Map<string, Buffer | "link">();
  let end = -1;
  for (const { path, size, mode } of wanted) {
    const start = batch.indexOf("\n", end + 1) + 1;
    end = start + size;
    blobs.set(path, mode === LINK_MODE ? "link" : batch.subarray(start, end));
  }
  return {
    markers: markers.filter((marker) => blobs.has(marker)),
    read(under, path) {
      const blob = blobs.get(posix.join(under, path));
      return blob === "link" ? fail(linkProblem(join(folder, under), path)) : blob;
    },
  };
}
