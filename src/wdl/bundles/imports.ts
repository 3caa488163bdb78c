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
  const lines = text.split("\n");
  const body = lines.findIndex((source) => /^\s*(?:task|workflow)\s/.test(source));
  return lines.flatMap((source, index) => {
    const uri = STATEMENT.exec(source)?.[2];
    // Further down, such a line may be a script's, inside a command.
    if (!uri || (body >= 0 && index > body && !uri.endsWith(".wdl"))) return [];
    const beside = uri.includes("://") || uri.startsWith("/") ? uri : posix.join(posix.dirname(importer), uri);
    return [{ uri, line: index + 1, path: own(mapped, uri) ?? beside }];
  });
}
