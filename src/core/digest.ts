import { createHash } from "node:crypto";
import canonicalize from "canonicalize";

/** A file's SHA-256: 64 lower-case hexadecimal digits. */
export type Sha256 = string & { readonly brand: "Sha256" };
/** An object's digest: `sha256:<hex>` over its canonical JSON. */
export type Digest = `sha256:${string}`;

export function sha256(data: string | Uint8Array): Sha256 {
  return createHash("sha256").update(data).digest("hex") as Sha256;
}

/** RFC 8785. Fields that are `undefined` are left out. */
export function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function digestOf(value: object): Digest {
  return `sha256:${sha256(canonicalJson(value))}`;
}
