import { existsSync } from "node:fs";
import { problem } from "./codes.ts";
import { decodeText, readBounded } from "./files.ts";
import { KiB } from "./limits.ts";
import { fail } from "./problems.ts";

/**
 * The text of a key that was given as a file or, from a CI secret, as itself. `marker` is what every such key holds.
 * No message repeats the value, since it may be a mangled key.
 */
export function readKeyText(given: string, marker: string, what: string): string {
  if (given.includes(marker)) return given;
  if (!existsSync(given)) fail(problem("file_missing", `The ${what} is neither an existing file nor a key.`));
  return decodeText(readBounded(given, 64 * KiB), given);
}
