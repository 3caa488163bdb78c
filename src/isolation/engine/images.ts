import { Header, type HeaderData } from "tar/header";
import { sha256 } from "../../core/digest.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { isPinned, requireLocked, withoutTag } from "../image-names.ts";
import type { Engine } from "./connect.ts";

const TAR_BLOCK = 512;

export interface Image {
  Id: string;
  RepoDigests: string[] | null;
  RootFS: { Layers?: string[] };
  Config: { Env?: string[] | null; Volumes?: Record<string, object> | null } | null;
}

/** An image that the engine already has. Asking never pulls. */
export async function findImage({ api }: Engine, name: string): Promise<Image | undefined> {
  const reply = await api.send("GET", `/images/${encodeURI(isPinned(name) ? withoutTag(name) : name)}/json`);
  return reply.status === 404 ? undefined : api.valueOf<Image>(reply);
}

export async function requireImage(engine: Engine, name: string): Promise<Image> {
  requireLocked(name);
  const hint = name.startsWith("sha256:")
    ? "An image ID cannot be pulled. Build or load the image on this machine first."
    : "Runs never pull. Run `benchlock images pull` first.";
  const image = await findImage(engine, name);
  return image ?? fail(problem("image_missing", `${engine.api.name} does not have the image ${name}.`, { hint }));
}

/** The image under a host root: nothing but the host's links, such as `/bin`. It is made once for each engine. */
export async function emptyImage(engine: Engine, links: Readonly<Record<string, string>>): Promise<Image> {
  const entries: HeaderData[] = [
    { path: "etc/", type: "Directory" },
    ...Object.entries(links).map(([path, linkpath]) => ({
      path: path.slice(1),
      type: "SymbolicLink" as const,
      linkpath,
    })),
  ];
  // A tar file of empty entries is their headers, and then two blocks of zeros.
  const body = Buffer.alloc((entries.length + 2) * TAR_BLOCK);
  for (const [index, entry] of entries.entries())
    new Header({ ...entry, mode: 0o755, uid: 0, gid: 0, size: 0, mtime: new Date(0) }).encode(body, index * TAR_BLOCK);
  const name = `localhost/benchlock-host-root:${sha256(body).slice(0, 12)}`;
  // Anyone who may use the engine can move a tag, so the image is known by its content.
  const genuine = async () => {
    const image = await findImage(engine, name);
    const isEmpty = image?.RootFS.Layers?.join() === `sha256:${sha256(body)}` && !image.Config?.Env?.length;
    return isEmpty ? image : undefined;
  };
  const known = await genuine();
  if (known) return known;
  const { text } = await engine.api.send("POST", "/images/create", { query: { fromSrc: "-", repo: name }, body });
  const message = `${engine.api.name} did not make the empty image in which host tools run.`;
  return (await genuine()) ?? fail(problem("engine_refused", message, { excerpt: text }));
}
