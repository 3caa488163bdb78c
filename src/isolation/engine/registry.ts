import { execa } from "execa";
import { type Host, withProgress } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import { isLocked, isPinned, qualified, tagOf, withoutTag } from "../image-names.ts";
import type { Engine } from "./connect.ts";
import { findImage, requireImage } from "./images.ts";

/** A client's credential helpers may need any variable, but none of the runner's own. */
const RUNNER_VARIABLES = /^(INPUT|ACTIONS|STATE)_/;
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
  if (!isLocked(image)) {
    fail(
      problem("image_unpinned", `The image ${quote(image, 200)} has no digest yet.`, {
        hint: "Run `benchlock images lock` first.",
      }),
    );
  }
  if (await findImage(engine, image)) return false;
  const excerpt = image.startsWith("sha256:") ? undefined : await pull(host, engine, withoutTag(image));
  if (excerpt !== undefined)
    fail(problem("image_pull_failed", `${image} could not be pulled.`, { excerpt, hint: LOGIN_HINT }));
  await requireImage(engine, image);
  return true;
}

/** Through the engine's own client, which knows the user's credentials, mirrors and proxies. Returns its complaint. */
async function pull(host: Host, { name, api }: Engine, image: string): Promise<string | undefined> {
  // Docker speaks plain HTTP to a registry on loopback, and Podman does so only when told.
  const insecure = /^(localhost|127\.0\.0\.1)[:/]/.test(image) ? ["--tls-verify=false"] : [];
  const args = name === "docker" ? ["--host", `unix://${api.socket}`, "pull"] : ["pull", ...insecure];
  const env = Object.fromEntries(Object.entries(host.env).filter(([variable]) => !RUNNER_VARIABLES.test(variable)));
  const result = await withProgress(host, `Pulling ${image}`, undefined, () =>
    execa(name, [...args, "--quiet", "--", qualified(image)], {
      env,
      extendEnv: false,
      stdin: "ignore",
      cancelSignal: host.signal,
      reject: false,
    }),
  );
  host.signal.throwIfAborted();
  return result.failed ? result.stderr.slice(-1000) || result.shortMessage : undefined;
}
