import * as fs from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { formatDocument, readDocument } from "../../core/document.ts";
import { mayAccess, writeAtomic } from "../../core/files.ts";
import { hashFiles } from "../../core/hash-files.ts";
import { type Host, withProgress } from "../../core/host.ts";
import { fail, gather } from "../../core/problems.ts";
import { sha256Schema } from "../../core/schemas.ts";
import { withNewFolder } from "../../core/tree.ts";
import { problem } from "../codes.ts";
import { isRoot } from "../driver.ts";
import { variables } from "../engine/inspection.ts";
import { isOnLoopback, runClient } from "../image-client.ts";
import { qualified, requireLocked, withoutTag } from "../image-names.ts";
import { type CheckedSif, sifChanged, sifMissing, stampOf } from "./checked-sif.ts";

/** What `images pull` made of one pinned image. The SIF lies beside it, named for its own hash. */
const pulledSchema = z.object({
  schema: z.literal("benchlock.sif.v1"),
  image: z.string(),
  sha256: sha256Schema,
  env: z.record(z.string(), z.string()),
});

/** What an engine gives an image that names none. */
const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

function storeOf({ env }: Host): string {
  const cache = env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache");
  return resolve(env.BENCHLOCK_SIF_DIR || join(cache, "benchlock", "sif"));
}

const recordOf = (host: Host, image: string) => join(storeOf(host), `${image.slice(-64)}.json`);

export async function apptainerVersion(host: Host): Promise<string> {
  const { stdout, complaint } = await runClient(host, "apptainer", ["--version"]);
  if (complaint === undefined) return stdout.replace("apptainer version ", "");
  const hint = "Install Apptainer 1.1 or later, or load its module.";
  return fail(problem("sandbox_unavailable", "Apptainer is not installed.", { hint }));
}

async function hashOf(host: Host, path: string): Promise<string | undefined> {
  return (await hashFiles(host, "Hashing an image", [{ path }]))[0]?.sha256;
}

async function checkSif(host: Host, image: string): Promise<CheckedSif> {
  requireLocked(image);
  if (!fs.existsSync(recordOf(host, image))) fail(sifMissing(image));
  const { sha256, env } = readDocument(recordOf(host, image), pulledSchema).value;
  const file = join(storeOf(host), `${sha256}.sif`);
  const stamp = stampOf(file) ?? fail(sifMissing(image));
  if ((await hashOf(host, file)) !== sha256) fail(sifChanged(image, file));
  return { file, sha256, stamp, root: file, env };
}

/** Without FUSE, an ordinary user cannot mount a SIF. Each is then unpacked into `folder`, once for the whole run. */
export async function checkSifs(
  host: Host,
  images: readonly string[],
  folder: string,
): Promise<Record<string, CheckedSif>> {
  const sifs = await gather(images.map(async (image) => [image, await checkSif(host, image)] as const));
  if (isRoot() || mayAccess("/dev/fuse", fs.constants.R_OK | fs.constants.W_OK)) return Object.fromEntries(sifs);
  for (const [image, sif] of sifs) {
    fs.mkdirSync(folder, { recursive: true });
    sif.root = join(fs.mkdtempSync(join(folder, "image-")), "root");
    const { complaint } = await withProgress(host, `Unpacking ${image}`, undefined, () =>
      runClient(host, "apptainer", ["--silent", "build", "--sandbox", sif.root, sif.file], {
        APPTAINER_TMPDIR: folder,
      }),
    );
    if (complaint !== undefined)
      fail(problem("sandbox_not_made", `Apptainer could not unpack ${image}.`, { excerpt: complaint }));
  }
  return Object.fromEntries(sifs);
}

/**
 * Makes the SIF of a pinned image, unless a sound one is there. No registry knows an image by its ID, so `save` writes
 * such a one to a tar file.
 */
export async function fetchSif(host: Host, image: string, save: (file: string) => Promise<void>): Promise<boolean> {
  requireLocked(image);
  if (await checkSif(host, image).catch(() => host.signal.throwIfAborted())) return false;
  fs.mkdirSync(storeOf(host), { recursive: true });
  await withNewFolder(join(storeOf(host), ".pulling-"), async (folder) => {
    const [file, archive] = [join(folder, "image.sif"), join(folder, "image.tar")];
    const apptainer = async (...args: string[]) => {
      const { stdout, complaint } = await runClient(host, "apptainer", ["--silent", ...args]);
      if (complaint === undefined) return stdout;
      const hint = "Check the name. For a private registry, run `apptainer registry login` first.";
      return fail(problem("image_pull_failed", `${image} could not be made into a SIF.`, { excerpt: complaint, hint }));
    };
    const isId = image.startsWith("sha256:");
    if (isId) await save(archive);
    const source = isId ? `docker-archive:${archive}` : `docker://${qualified(withoutTag(image))}`;
    await withProgress(host, `Making a SIF of ${image}`, undefined, () =>
      apptainer("build", "--disable-cache", ...(isOnLoopback(image) ? ["--no-https"] : []), file, source),
    );
    // One of a SIF's JSON parts is the image's own configuration.
    const parts = (await apptainer("sif", "list", file)).match(/^\d+(?=.*JSON)/gm) ?? [];
    const configs = await Promise.all(parts.map(async (id) => JSON.parse(await apptainer("sif", "dump", id, file))));
    const env = { PATH: DEFAULT_PATH, ...variables(configs.find((config) => config.Env)?.Env) };
    const sha256 = await hashOf(host, file);
    fs.renameSync(file, join(storeOf(host), `${sha256}.sif`));
    writeAtomic(recordOf(host, image), formatDocument({ schema: "benchlock.sif.v1", image, sha256, env }));
  });
  return true;
}
