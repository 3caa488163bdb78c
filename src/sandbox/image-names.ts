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
