import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Artifact, FindOptions } from "@actions/artifact";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { removeTree, requireEmptyFolder, walkTree } from "../../core/tree.ts";
import { problem } from "./codes.ts";
import type { Job } from "./define.ts";

/** The artifact service refuses these in a path, so they travel percent-encoded, and `%` with them. */
const encodePath = (path: string): string =>
  path.replace(/[":<>|*?%]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`);
const decodePath = (path: string): string => path.replace(/%(22|3A|3C|3E|7C|2A|3F|25)/g, decodeURIComponent);

/** The client is large, and most steps never need it. */
async function client() {
  return (await import("@actions/artifact")).default;
}

/** For `catch`: the client's own error, as the cause of a problem. */
const blame = (code: keyof typeof problem.catalog, what: string, hint?: string) => (error: Error) =>
  fail(problem(code, `${what}: ${error.message}`, { hint }), error);

export interface Upload {
  name: string;
  /** Host files by their path in the artifact. */
  files: ReadonlyMap<string, string>;
  retentionDays?: number;
}

/** Returns the artifact's ID. */
export async function uploadFiles(job: Job, { name, files, retentionDays }: Upload): Promise<number | undefined> {
  const stage = job.tempPath("upload");
  try {
    // The client names each entry after its path on disk, and follows links.
    const links = [...files].map(([path, source]) => {
      const link = join(stage, encodePath(path));
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(resolve(source), link);
      return link;
    });
    // A table of outcomes packs four times as fast as at the default level, and a third larger.
    return (await (await client()).uploadArtifact(name, links, stage, { retentionDays, compressionLevel: 1 })).id;
  } catch (error) {
    const hint =
      "Names are unique in a run, so matrix jobs need their own `artifact-name`. With no artifact service, set `upload: false`.";
    return blame("artifact_upload_failed", `${quote(name)} was not uploaded`, hint)(error as Error);
  } finally {
    removeTree(dirname(stage));
  }
}

/** The names of this run's artifacts. */
export async function artifactNames(): Promise<string[]> {
  return namesOf(await list({}));
}

const namesOf = (artifacts: readonly Artifact[]) => [...new Set(artifacts.map(({ name }) => name))];

/**
 * Newest first. Each attempt of a run leaves its own artifact of a name. The client's `latest` hides all but the one
 * with the highest ID, which need not be the last.
 */
async function list(from: FindOptions): Promise<Artifact[]> {
  const unlisted = blame("artifact_download_failed", "Artifacts could not be listed");
  const { artifacts } = await (await client()).listArtifacts(from).catch(unlisted);
  // Past the first page, the client leaves the time as text.
  const timeOf = ({ createdAt }: Artifact) => new Date(createdAt ?? 0).getTime();
  return artifacts.sort((a, b) => timeOf(b) - timeOf(a) || b.id - a.id);
}

/** Downloads the newest artifact of a name, or the one with an ID, into an absent or empty folder. `from` names another run. */
export async function downloadArtifact(nameOrId: string, folder: string, from: FindOptions = {}): Promise<void> {
  requireEmptyFolder(folder);
  const artifacts = await list(from);
  const artifact =
    artifacts.find(({ name }) => name === nameOrId) ?? artifacts.find(({ id }) => String(id) === nameOrId);
  if (!artifact) {
    const hint = `The run has ${namesOf(artifacts).join(", ") || "none"}.`;
    fail(problem("artifact_download_failed", `No artifact has the name or ID ${quote(nameOrId)}.`, { hint }));
  }
  const { digestMismatch } = await (await client())
    .downloadArtifact(artifact.id, { path: folder, expectedHash: artifact.digest, ...from })
    .catch(blame("artifact_download_failed", `${quote(artifact.name)} was not downloaded`));
  if (digestMismatch)
    fail(problem("artifact_corrupt", `${quote(artifact.name)} arrived with another digest than it was stored with.`));
  // Deepest first, so that a folder is renamed after what it holds.
  for (const { path } of [...walkTree(folder)].reverse()) {
    const name = basename(path);
    if (decodePath(name) !== name) renameSync(join(folder, path), join(folder, dirname(path), decodePath(name)));
  }
}
