import { Argument, Option, Command as Program } from "commander";
import type { Command } from "../../commands/define.ts";
import { type Field, fieldsOf, inputValue } from "../../commands/fields.ts";
import { COMMANDS, GROUPS } from "../../commands/index.ts";
import { VERSION } from "../../core/version.ts";

export interface Call {
  command: Command;
  given: Record<string, unknown>;
  spell(field: string): string;
}

/** Reads a command line. Throws commander's errors, which include having printed help or the version. */
export async function parseCommandLine(argv: readonly string[], writeError: (text: string) => void): Promise<Call> {
  const program = new Program("benchlock")
    .description("Hash-pinned variant-caller comparisons and WDL tests, with evidence that anyone can verify.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeErr: writeError, outputError: () => {} });
  let call: Call | undefined;
  for (const [name, load] of wanted(argv)) {
    const { default: command } = await load();
    declare(parentOf(program, name).command(name.replace(/.* /, "")), command, (found) => {
      call = found;
    });
  }
  program.parse(argv, { from: "user" });
  return call as Call;
}

/** Only the command that is called is loaded; help and suggestions need them all. */
function wanted([first, second]: readonly string[]) {
  const all = Object.entries(COMMANDS);
  const called = all.filter(([name]) => name === first || name === `${first} ${second}`);
  return called.length > 0 || first === "--version" ? called : all;
}

function parentOf(program: Program, name: string): Program {
  const [group = "", member] = name.split(" ");
  if (!member) return program;
  return program.commands.find((it) => it.name() === group) ?? program.command(group).description(GROUPS[group] ?? "");
}

function declare(program: Program, command: Command, onCall: (call: Call) => void): void {
  const fields = fieldsOf(command.input);
  const positional = (command.positional ?? []).flatMap((name) => fields.filter((field) => field.name === name));
  const options = fields
    .filter((field) => !positional.includes(field))
    .map((field) => ({ field, option: optionFor(field) }));
  for (const field of positional) program.addArgument(new Argument(argumentSyntax(field), field.description));
  for (const { option } of options) program.addOption(option);
  program.description(command.summary).option("--json", "Print one JSON object.");
  program.action(() => {
    const texts = [
      ...positional.map((field, index) => [field, program.processedArgs[index]] as const),
      ...options.map(({ field, option }) => [field, program.getOptionValue(option.attributeName())] as const),
    ].map(([field, value]) => [field, [value ?? []].flat().map(String)] as const);
    onCall({
      command,
      given: Object.fromEntries(
        texts.filter(([, it]) => it.length > 0).map(([field, it]) => [field.name, inputValue(field, it)]),
      ),
      spell: (name) => positional.find((it) => it.name === name)?.placeholder ?? `--${name.replaceAll("_", "-")}`,
    });
  });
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

function optionFor(field: Field): Option {
  const option = new Option(flagSyntax(field), flagHelp(field));
  // Commander reads `--no-x` as the negation of `--x`; here it is a switch like any other.
  option.negate = false;
  return field.kind === "switch" ? option : option.argParser((text, earlier: string[] = []) => [...earlier, text]);
}
