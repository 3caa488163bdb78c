import * as core from "@actions/core";
import { type Field, fieldsOf, inputValue } from "../../commands/fields.ts";
import { problem } from "../../core/codes.ts";
import { failIfAny } from "../../core/problems.ts";
import type { Action } from "./define.ts";

/** Inputs that add a check. A misspelt output or an unset variable is empty, and must not switch that check off. */
const CHECKS = ["approve", "expect", "key"];

/** The runner passes an input that was left out as its default, or else as empty; only a default tells the two apart. */
export function defaultOf(field: Field): string | undefined {
  if (field.name === "token") return "${{ github.token }}";
  return CHECKS.includes(field.name) && !field.required ? "none" : field.default;
}

export function readInputs(action: Action): Record<string, unknown> {
  const fields = fieldsOf(action.input);
  const hint = "Check the expression that fills it, or leave the input out.";
  failIfAny(
    fields
      .filter(({ name }) => CHECKS.includes(name) && process.env[`INPUT_${name.toUpperCase()}`]?.trim() === "")
      .map(({ name }) => problem("usage", `The input ${name} is empty.`, { hint })),
  );
  const given = fields.flatMap((field) => {
    const several = field.kind === "list" || field.kind === "pairs";
    const texts = (several ? core.getMultilineInput(field.kebab) : [core.getInput(field.kebab)]).filter(Boolean);
    const leftOut = texts.length === 0 || (CHECKS.includes(field.name) && texts[0] === defaultOf(field));
    return leftOut ? [] : [[field.name, inputValue(field, texts)]];
  });
  return Object.fromEntries(given);
}
