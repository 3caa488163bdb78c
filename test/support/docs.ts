import { ROOT, readText } from "./files.ts";

/** The fenced examples of one language on a page, without their indentation. */
export function examples(page, language) {
  const fences = [...readText(ROOT, page).matchAll(/^( *)```(\w+)\n(.*?)^\1```/gms)];
  return fences
    .filter(([, , found]) => found === language)
    .map(([, indent, , text]) => text.replace(new RegExp(`^${indent}`, "gm"), ""));
}
