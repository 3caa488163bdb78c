import { type Content, html } from "../../report/markup.ts";

const KEYWORDS =
  "version|import|as|alias|struct|workflow|task|call|after|scatter|in|if|then|else|input|output|command|runtime|requirements|hints|meta|parameter_meta";
const TYPES = "Array|Boolean|Directory|File|Float|Int|Map|Object|Pair|String";
const WDL = new RegExp(String.raw`(#.*)|("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)|\b(${KEYWORDS})\b|\b(${TYPES})\b`, "g");
const COMMAND = /(~\{[^}]*\}?)/g;

/** Colours each line of WDL. It is only a reading aid: whatever it gets wrong, the text stays the same. */
export function highlight(lines: readonly string[]): Content[] {
  let inCommand = false;
  return lines.map((line) =>
    line.split(/(<<<|>>>)/).map((part) => {
      if (part !== "<<<" && part !== ">>>")
        return inCommand ? paint(part, COMMAND, ["type"]) : paint(part, WDL, ["comment", "string", "keyword", "type"]);
      inCommand = part === "<<<";
      return part;
    }),
  );
}

/** A split gives plain text, then one place for each group of the pattern, and so on. */
function paint(text: string, pattern: RegExp, classes: readonly string[]): Content {
  return text.split(pattern).map((part, index) => {
    const name = classes[(index % (classes.length + 1)) - 1];
    return part && name ? html`<span class="${name}">${part}</span>` : part;
  });
}
