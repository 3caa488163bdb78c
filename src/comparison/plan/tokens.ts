import type { JsonPath } from "../../core/json.ts";
import type { Token } from "./tool-schema.ts";

/** `${input:reads}` is `{ kind: "input", name: "reads" }`; `${scratch}` has an empty name. */
export interface Placeholder {
  kind: string;
  name: string;
}

export function placeholderIn(text: unknown): Placeholder | undefined {
  const [, kind, name = ""] = (typeof text === "string" && /^\$\{([a-z_]+)(?::([^{}]+))?\}$/.exec(text)) || [];
  return kind ? { kind, name } : undefined;
}

/** Among a workflow's inputs, `${input:reads}.bai` is a placeholder and the ending of one of that input's sidecars. */
export function splitEnding(text: string): [token: string, ending: string] {
  const ending = /(?<=\})(\.\w+)+$/.exec(text)?.[0] ?? "";
  return [text.slice(0, text.length - ending.length), ending];
}

/** A string of an argv, which is a whole token or a part of a join. Literals are not among them. */
export interface Word {
  text: string;
  at: JsonPath;
  joined: boolean;
  placeholder?: Placeholder;
}

export function wordsOf(argv: readonly Token[], at: JsonPath): Word[] {
  const word = (part: Token, path: JsonPath, joined: boolean): Word[] =>
    typeof part === "string" ? [{ text: part, at: path, joined, placeholder: placeholderIn(part) }] : [];
  return argv.flatMap((token, index) =>
    typeof token === "object" && "join" in token
      ? token.join.flatMap((part, inner) => word(part, [...at, index, "join", inner], true))
      : word(token, [...at, index], false),
  );
}

/** The names that some placeholder of one kind uses, each once. */
export function namesUsed(words: readonly Word[], kind: string): string[] {
  return [...new Set(words.flatMap(({ placeholder }) => (placeholder?.kind === kind ? [placeholder.name] : [])))];
}

/** A placeholder that stands for several files becomes several arguments. */
export function expandArgv(argv: readonly Token[], resolve: (placeholder: Placeholder) => string[]): string[] {
  const expand = (token: Token): string[] => {
    if (typeof token !== "string") return ["literal" in token ? token.literal : token.join.flatMap(expand).join("")];
    const placeholder = placeholderIn(token);
    return placeholder ? resolve(placeholder) : [token];
  };
  return argv.flatMap(expand);
}
