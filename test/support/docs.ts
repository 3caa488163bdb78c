import { execa } from "execa";
import { CLI } from "./cli.ts";
import { ROOT, readText, tempFolder } from "./files.ts";

/** The fenced examples of one language on a page, without their indentation. */
export function examples(page, language) {
  const fences = [...readText(ROOT, page).matchAll(/^( *)```(\w+)\n(.*?)^\1```/gms)];
  return fences
    .filter(([, , found]) => found === language)
    .map(([, indent, , text]) => text.replace(new RegExp(`^${indent}`, "gm"), ""));
}

/** The one example of a language on a page that holds `text`. */
export function example(page, language, text) {
  const found = examples(page, language).filter((it) => it.includes(text));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} ${language} examples with "${text}".`);
  return found[0];
}

/** Runs a shell example as on a laptop, and fails at its first failing line. */
export function shell(text, cwd, env = {}) {
  const bin = tempFolder({ benchlock: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  const laptop = { CI: undefined, GITHUB_ACTIONS: undefined, GITHUB_REPOSITORY: undefined };
  return execa("bash", ["-euo", "pipefail", "-c", text], {
    cwd,
    env: { ...laptop, PATH: `${bin}:${process.env.PATH}`, ...env },
  });
}
