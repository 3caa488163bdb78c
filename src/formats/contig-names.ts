import { quote, some } from "../core/text.ts";

/** One key for the spellings of a contig: `1` and `chr1`, `MT` and `chrM`. */
function spellingKey(name: string): string {
  return name.toLowerCase().replace(/^chr/, "").replace(/^mt$/, "m");
}

/** The first of `names` that `known` spells another way, with that spelling. */
export function respelling(names: Iterable<string>, known: Iterable<string>): [string, string] | undefined {
  const exact = new Set(known);
  const spellings = new Map([...exact].map((name) => [spellingKey(name), name]));
  for (const name of names) {
    const other = spellings.get(spellingKey(name));
    if (other !== undefined && !exact.has(name)) return [name, other];
  }
  return undefined;
}

/** The first few names, quoted. */
export function someContigs(names: Iterable<string>): string {
  return some(
    [...names].map((name) => quote(name)),
    3,
  );
}

export const RENAME_HINT = "Use one style of contig names, and one assembly, in every file.";
