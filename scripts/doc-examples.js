// The pages of the manual, and the examples in them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

const pagesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((path) => path.endsWith(".md"))
    .map((path) => join(folder, path));

export const PAGES = ["README.md", ...["docs", "examples", "skills"].flatMap(pagesIn)];

/** The fenced examples on a page, of one language or of any, without their indentation. */
export function examples(page, language) {
  const fences = [...readFileSync(join(root, page), "utf8").matchAll(/^( *)```(\w+)\n(.*?)^\1```/gms)];
  return fences
    .filter(([, , found]) => found === (language ?? found))
    .map(([, indent, , text]) => text.replace(new RegExp(`^${indent}`, "gm"), ""));
}
