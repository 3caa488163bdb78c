import * as z from "zod";
import { problem } from "../core/codes.ts";
import { fail } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { placeholderOf } from "./define.ts";

/** An input field as the text-based frontends see it. */
export interface Field {
  name: string;
  /** The name as a flag or an action input. */
  kebab: string;
  description: string;
  placeholder: string;
  /** `pairs` are repeated `NAME=VALUE` texts. */
  kind: "text" | "number" | "switch" | "list" | "pairs";
  required: boolean;
  choices?: string[];
  default?: string;
}

/** A union is a list that a program may also give as its one item. */
const KINDS: Record<string, Field["kind"]> = {
  number: "number",
  boolean: "switch",
  array: "list",
  union: "list",
  record: "pairs",
};

export function kebab(name: string): string {
  return name.replaceAll("_", "-");
}

export function fieldsOf(input: z.ZodObject): Field[] {
  return Object.entries<z.ZodType>(input.shape).map(([name, schema]) => {
    const wrapped = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault;
    const inner = wrapped ? (schema.unwrap() as z.ZodType) : schema;
    const kind = KINDS[inner.type] ?? "text";
    const fallback = schema instanceof z.ZodDefault ? String(kind === "pairs" ? "" : schema.def.defaultValue) : "";
    return {
      name,
      kebab: kebab(name),
      description: schema.description ?? "",
      placeholder: placeholderOf(schema) ?? kebab(name).toUpperCase(),
      kind,
      required: !wrapped,
      choices: inner instanceof z.ZodEnum ? inner.options.map(String) : undefined,
      default: fallback || undefined,
    };
  });
}

/** Turns the texts given for a field into the value that its schema expects. */
export function inputValue(field: Field, texts: readonly string[]): unknown {
  if (field.kind === "list") return texts;
  if (field.kind === "pairs") return pairsOf(field, texts);
  const [text = ""] = texts;
  if (texts.length > 1) fail(problem("usage", `${field.kebab} takes one value, and was given ${texts.length}.`));
  if (field.kind === "switch") return text === "true" ? true : text === "false" ? false : text;
  return field.kind === "number" && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

function pairsOf(field: Field, texts: readonly string[]): Record<string, string> {
  const pairs = new Map<string, string>();
  for (const text of texts) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (!name || value === undefined)
      fail(problem("usage", `${field.kebab} takes ${field.placeholder}, not ${quote(text)}.`));
    if (pairs.has(name)) fail(problem("usage", `${field.kebab} sets ${quote(name)} twice.`));
    pairs.set(name, value);
  }
  return Object.fromEntries(pairs);
}
