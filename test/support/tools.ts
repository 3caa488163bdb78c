import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe } from "vitest";

export function which(program) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/**
 * A suite that needs real parts: program names, or `{ what: isPresent }`. Without one of them it is skipped, and says
 * so. `.ci/run` fails on any skip.
 */
export function describeWith(needs, title, body) {
  const absent = needs.flatMap((need) =>
    typeof need === "string" ? (which(need) ? [] : [need]) : Object.keys(need).filter((what) => !need[what]),
  );
  if (absent.length === 0) return describe(title, body);
  process.stderr.write(`SKIPPED: "${title}" needs ${absent.join(", ")}. See docs/development.md.\n`);
  return describe.skip(title, body);
}

/** Public data with known answers, which is not part of the repository. */
export const CONFORMANCE_DATA = process.env.BENCHLOCK_CONFORMANCE_DATA;
