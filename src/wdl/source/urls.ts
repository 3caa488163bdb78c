import type { Sha256 } from "../../core/digest.ts";
import { quote } from "../../core/text.ts";

/** From a URL that WDL names as a `File` to the local copy that stands for it. */
export type FileMap = Readonly<Record<string, { path: string; sha256: Sha256 }>>;

export type MappedFile = FileMap[string] & { url: string };

export const isUrl = (text: string): boolean => /^[a-z][a-z0-9+.-]*:\/\//i.test(text);

/** The entries of a map for some of its URLs. A run is given no other. */
export function mappedAmong(files: FileMap, urls: readonly string[]): MappedFile[] {
  return Object.entries(files).flatMap(([url, copy]) => (urls.includes(url) ? [{ url, ...copy }] : []));
}

/** What a plan says of mapped files: no path, and nothing at all where there are none. */
export function urlPins(mapped: readonly MappedFile[]): Record<string, Sha256> | undefined {
  return mapped.length > 0 ? Object.fromEntries(mapped.map(({ url, sha256 }) => [url, sha256])) : undefined;
}

/** Without its password or query, either of which may be a credential. */
export function quoteUrl(url: string): string {
  return quote(url.replace(/\/\/[^/]*@/, "//").replace(/\?.*/s, ""), 300);
}
