import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";

/** A reference by digest, or an image ID. */
export const PINNED_IMAGE = /^([a-z0-9][\w./:-]*@)?sha256:[0-9a-f]{64}$/;

export function isPinned(image: string): boolean {
  return PINNED_IMAGE.test(image);
}

/** Beside a digest, a tag is only a note for people. */
export function withoutTag(image: string): string {
  return image.startsWith("sha256:") ? image : image.replace(/^([^@]*?):[\w.-]+(?=@|$)/, "$1");
}

/** The name with the registry that Docker assumes, where Podman would search or ask. */
export function qualified(image: string): string {
  if (/^([^/]*[.:][^/]*|localhost)\//.test(image))
    return image.replace(/^docker\.io\/(?=[^/]*$)/, "docker.io/library/");
  return `docker.io/${image.includes("/") ? "" : "library/"}${image}`;
}

/** The tag that a name gives, with or without a digest beside it. A name with neither means `latest`. */
export function tagOf(image: string): string | undefined {
  const [name = "", digest] = image.split("@");
  if (image.startsWith("sha256:")) return undefined;
  return withoutTag(name) !== name ? name : digest ? undefined : `${name}:latest`;
}

/** Whether an image has its digest yet. One of only zeros marks its place in an example. */
export function isLocked(image: string): boolean {
  return isPinned(image) && !/:0{64}$/.test(image);
}

export function requireLocked(image: string): void {
  if (isLocked(image)) return;
  const hint = "Run `benchlock images lock` to resolve the tag.";
  fail(problem("image_unpinned", `The image ${quote(image, 200)} is not pinned by digest or ID.`, { hint }));
}
