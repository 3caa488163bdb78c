import { type Host, withProgress } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import { isOnLoopback, runClient } from "../image-client.ts";
import { isPinned, qualified, requireLocked, tagOf, withoutTag } from "../image-names.ts";
import type { Engine } from "./connect.ts";
import { findImage, requireImage } from "./images.ts";

const LOGIN_HINT = "Check the name. For a private registry, run `docker login` or `podman login` first.";

/** The tag with the digest that its registry gives it now. With `local`, the ID of the engine's image of that name. */
export async function resolveTag(host: Host, engine: Engine, image: string, local: boolean): Promise<string> {
  const tag = tagOf(image) ?? image;
  if (!isPinned(`${tag}@sha256:${"0".repeat(64)}`) || /\/\.*\//.test(tag)) {
    fail(
      problem("image_unpinned", `${quote(image, 200)} is not the name of an image.`, {
        hint: "Write it as REGISTRY/NAME:TAG.",
      }),
    );
  }
  if (local) {
    const found = await findImage(engine, tag);
    return (
      found?.Id ??
      fail(
        problem("image_missing", `${engine.api.name} has no image named ${tag}.`, { hint: "Build or load it first." }),
      )
    );
  }
  // Docker can ask for a digest without the download, but only its client has the user's credentials.
  const reply =
    engine.name === "docker"
      ? await engine.api.send("GET", `/distribution/${tag}/json`, { signal: host.signal })
      : undefined;
  if (reply?.status === 200) return `${tag}@${JSON.parse(reply.text).Descriptor.digest}`;
  const excerpt = await pull(host, engine, tag);
  const repository = `${withoutTag(qualified(tag))}@`;
  const digests = excerpt === undefined ? (await findImage(engine, qualified(tag)))?.RepoDigests : [];
  const digest = digests
    ?.map(qualified)
    .find((reference) => reference.startsWith(repository))
    ?.slice(repository.length);
  const hint = `${LOGIN_HINT} For an image that is only on this machine, add --local.`;
  return digest
    ? `${tag}@${digest}`
    : fail(problem("image_unresolved", `The tag ${tag} could not be resolved.`, { excerpt, hint }));
}

/** Fetches an image by its digest. False when the engine had it already. */
export async function fetchImage(host: Host, engine: Engine, image: string): Promise<boolean> {
  requireLocked(image);
  if (await findImage(engine, image)) return false;
  const excerpt = image.startsWith("sha256:") ? undefined : await pull(host, engine, withoutTag(image));
  if (excerpt !== undefined)
    fail(problem("image_pull_failed", `${image} could not be pulled.`, { excerpt, hint: LOGIN_HINT }));
  await requireImage(engine, image);
  return true;
}

/** Writes an image that the engine has to a tar file. */
export async function saveImage(host: Host, engine: Engine, image: string, file: string): Promise<void> {
  await requireImage(engine, image);
  const excerpt = await askClient(host, engine, ["save", "--output", file, image]);
  if (excerpt !== undefined)
    fail(problem("image_pull_failed", `${engine.api.name} did not save ${image}.`, { excerpt }));
}

function pull(host: Host, engine: Engine, image: string): Promise<string | undefined> {
  const insecure = engine.name === "podman" && isOnLoopback(image) ? ["--tls-verify=false"] : [];
  return withProgress(host, `Pulling ${image}`, undefined, () =>
    askClient(host, engine, ["pull", ...insecure, "--quiet", "--", qualified(image)]),
  );
}

/** Returns the client's complaint. */
async function askClient(host: Host, { name, api }: Engine, args: string[]): Promise<string | undefined> {
  const address = name === "docker" ? ["--host", `unix://${api.socket}`] : [];
  return (await runClient(host, name, [...address, ...args])).complaint;
}
