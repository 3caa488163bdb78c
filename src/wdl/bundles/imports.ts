import { posix } from "node:path";
import { own } from "../../core/text.ts";

export interface Import {
  /** As written. */
  uri: string;
  line: number;
  /** The bundle path that it stands for. */
  path: string;
}

const STATEMENT = /^\s*import\s+(["'])(.+?)\1\s*(?:$|#|as\s|alias\s)/;

/**
 * A file's imports, found without a parser so that bundles can be pinned and installed where there is no miniwdl.
 * Nothing rests on it being complete: miniwdl is only ever given the listed files.
 */
export function importsOf(importer: string, text: string, mapped?: Record<string, string>): Import[] {
  return text.split("\n").flatMap((source, index) => {
    const uri = STATEMENT.exec(source)?.[2];
    if (!uri) return [];
    const beside = uri.includes("://") || uri.startsWith("/") ? uri : posix.join(posix.dirname(importer), uri);
    return [{ uri, line: index + 1, path: own(mapped, uri) ?? beside }];
  });
}
