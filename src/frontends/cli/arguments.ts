import { parseArgs } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import type { Command } from "../../commands/define.ts";
import { type Field, fieldsOf, inputValue, kebab } from "../../commands/fields.ts";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";

export const HELP_HINT = "Add --help to see the usage.";

export function splitFields(command: Command): { positional: Field[]; options: Field[] } {
  const fields = fieldsOf(command.input);
  const positional = (command.positional ?? []).flatMap((name) => fields.filter((field) => field.name === name));
  return { positional, options: fields.filter((field) => !positional.includes(field)) };
}

/** A field as it is typed. */
export function spellField(command: Command, name: string): string {
  return splitFields(command).positional.find((field) => field.name === name)?.placeholder ?? `--${kebab(name)}`;
}

export function refuseUnknown(what: string, typed: string, known: string[]): never {
  const nearest = closest(typed, known);
  const guess = nearest && distance(typed, nearest) <= 3 ? ` Did you mean ${nearest}?` : "";
  return fail(problem("usage", `Unknown ${what} ${quote(typed)}.${guess}`, { hint: HELP_HINT }));
}

/** Turns what follows a command's name into its input. A flag whose placeholder ends in `...` takes the words after it. */
export async function readArguments(command: Command, args: string[]): Promise<Record<string, unknown>> {
  const { positional, options } = splitFields(command);
  const types = options.map(({ kebab, kind }) => [kebab, { type: kind === "switch" ? "boolean" : "string" }]);
  const texts = new Map<Field, string[]>();
  const add = (field: Field, text: string) => texts.set(field, [...(texts.get(field) ?? []), text]);
  let open: Field | undefined;
  for (const token of parseArgs({ args, options: Object.fromEntries(types), strict: false, tokens: true }).tokens) {
    if (token.kind === "positional") {
      const field = open ?? positional.find((it) => it.kind === "list" || !texts.has(it));
      add(
        field ?? fail(problem("usage", `Too many arguments: ${quote(token.value)}.`, { hint: HELP_HINT })),
        token.value,
      );
      continue;
    }
    open = undefined;
    if (token.kind !== "option" || token.name === "json") continue;
    const field =
      options.find((it) => it.kebab === token.name) ??
      refuseUnknown(
        "option",
        token.rawName,
        options.map((it) => `--${it.kebab}`),
      );
    const value = token.value ?? (field.kind === "switch" ? "true" : undefined);
    if (value === undefined || (!token.inlineValue && value.startsWith("--"))) {
      fail(problem("usage", `${token.rawName} needs a value.`, { hint: HELP_HINT }));
    }
    add(field, value);
    if (field.placeholder.endsWith("...")) open = field;
  }
  return Object.fromEntries([...texts].map(([field, given]) => [field.name, inputValue(field, given)]));
}
