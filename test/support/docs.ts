import { appendFileSync } from "node:fs";
import { execa } from "execa";
import { examples } from "../../scripts/doc-examples.js";
import { CLI } from "./cli.ts";
import { tempFolder } from "./files.ts";

/** The one example of a language on a page that holds `text`. `.ci/run` fails if no test asks for some example. */
export function example(page, language, text) {
  const found = examples(page, language).filter((it) => it.includes(text));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} ${language} examples with "${text}".`);
  const log = process.env.BENCHLOCK_TEST_EXAMPLES;
  if (log) appendFileSync(log, `${JSON.stringify([page, found[0]])}\n`);
  return found[0];
}

/** Runs a shell example as on a laptop, and fails at its first failing line. */
export function shell(text, cwd, env = {}) {
  const bin = tempFolder({ benchlock: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  const laptop = { CI: undefined, GITHUB_ACTIONS: undefined, GITHUB_REPOSITORY: undefined };
  return execa("bash", ["-euo", "pipefail", "-c", text], {
    cwd,
    env: { ...laptop, ...env, PATH: `${bin}:${env.PATH ?? process.env.PATH}` },
  });
}
