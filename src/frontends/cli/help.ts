import { Option, Command as Program } from "commander";
import type { Command } from "../../commands/define.ts";
import type { Field } from "../../commands/fields.ts";
import { COMMANDS, GROUPS } from "../../commands/index.ts";
import { splitFields } from "./arguments.ts";

const ABOUT = "Hash-pinned variant-caller comparisons and WDL tests, with evidence that anyone can verify.";

export function commandHelp(name: string, command: Command): string {
  const program = new Program(`benchlock ${name}`).description(command.summary);
  const { positional, options } = splitFields(command);
  for (const field of positional) program.argument(argumentSyntax(field), field.description);
  for (const field of options) program.addOption(new Option(flagSyntax(field), flagHelp(field)));
  return program.option("--json", "Print one JSON object.").helpInformation();
}

/** The commands of one group or, with none, the groups and the commands that are in no group. */
export async function listHelp(group?: string): Promise<string> {
  const program = new Program(group ? `benchlock ${group}` : "benchlock").description(
    group ? (GROUPS[group] ?? "") : ABOUT,
  );
  if (!group) program.option("-V, --version", "Print the version.");
  for (const [name, load] of Object.entries(COMMANDS)) {
    const [first = "", second] = name.split(" ");
    const word = group ? first === group && second : first;
    if (!word || program.commands.some((listed) => listed.name() === word)) continue;
    program.command(word).description(second && !group ? (GROUPS[first] ?? "") : (await load()).default.summary);
  }
  return program.helpInformation();
}

export function argumentSyntax({ placeholder, required }: Field): string {
  return required ? `<${placeholder}>` : `[${placeholder}]`;
}

export function flagSyntax({ kebab, kind, placeholder }: Field): string {
  return kind === "switch" ? `--${kebab}` : `--${kebab} <${placeholder}>`;
}

export function flagHelp(field: Field): string {
  return [
    field.description,
    field.choices && `One of: ${field.choices.join(", ")}.`,
    field.required && "Required.",
    field.kind !== "switch" && field.default && `Default: ${field.default}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
