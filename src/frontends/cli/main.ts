import { styleText } from "node:util";
import { invoke, type Result, resultOfError, toJson } from "../../commands/define.ts";
import { COMMANDS, GROUPS, THREADED } from "../../commands/index.ts";
import { problem } from "../../core/codes.ts";
import { errorCode } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { type Paint, quoteToolOutput, renderProblem, renderTerminal, unpainted } from "../../report/terminal.ts";
import { createHost, type Installation } from "../host.ts";
import { progressBars, progressLines } from "../progress.ts";
import { readArguments, refuseUnknown, spellField } from "./arguments.ts";

const MAX_SHOWN_PROBLEMS = 100;

export async function main(installation: Installation): Promise<void> {
  const { stdout } = process;
  const argv = process.argv.slice(2);
  // A reader such as `head` may leave early. The exit code must still be the command's own.
  stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
  });
  let progress: Host["progress"] | undefined;
  const host = createHost(installation, {
    progress(...meter) {
      // Opening standard error takes time, and a short command never writes to it.
      progress ??= process.stderr.isTTY
        ? progressBars(process.stderr)
        : progressLines((line) => process.stderr.write(`${line}\n`));
      return progress(...meter);
    },
    toolOutput: (text) => host.ci && process.stderr.write(quoteToolOutput(text)),
  });
  host.serveAgent = async (options) => (await import("../mcp/server.ts")).serve(installation, host, options);
  // What follows `--` is another program's command line.
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const result = await run(argv, flags, host).catch((error: unknown) => resultOfError(error, host));
  if (!result) return;
  process.exitCode = result.exitCode;
  if (flags.includes("--json")) stdout.write(`${JSON.stringify(toJson(result)).replaceAll("##[", "##\\u005b")}\n`);
  else print(result);
}

/** Only the command that is called is loaded. Help, which loads them all, gives no result. */
async function run(argv: string[], flags: string[], host: Host): Promise<Result | undefined> {
  const words = argv.filter((word, index) => index > 0 || word !== "help");
  const [first = "", second] = words;
  const name = [first, `${first} ${second}`].find((candidate) => own(COMMANDS, candidate));
  if (name && THREADED.has(name)) host.pool.warm();
  const command = name && (await COMMANDS[name]?.())?.default;
  const wantsHelp = argv[0] === "help" || flags.includes("--help") || flags.includes("-h");
  if (command && !wantsHelp) {
    const given = await readArguments(command, words.slice(name.split(" ").length));
    return invoke(command, given, host, (field) => spellField(command, field));
  }
  if (first === "--version" || first === "-V") return void process.stdout.write(`${VERSION}\n`);
  const { commandHelp, listHelp } = await import("./help.ts");
  const group = own(GROUPS, first) && first;
  const typed = group ? second : first;
  if (!command && typed && !typed.startsWith("-"))
    refuseUnknown("command", group ? `${group} ${typed}` : typed, Object.keys(COMMANDS));
  (wantsHelp ? process.stdout : process.stderr).write(command ? commandHelp(name, command) : await listHelp(group));
  return wantsHelp ? undefined : fail(problem("usage", "Name a command."));
}

function print({ report, condensed, ...all }: Result): void {
  const { problems, warnings } = condensed ?? all;
  if (report) process.stdout.write(renderTerminal(report, paintFor(process.stdout)));
  if (problems.length + warnings.length === 0) return;
  const { stderr } = process;
  const paint = paintFor(stderr);
  if (report) stderr.write("\n");
  for (const warning of warnings.slice(0, MAX_SHOWN_PROBLEMS)) stderr.write(renderProblem(warning, "warning", paint));
  for (const problem of problems.slice(0, MAX_SHOWN_PROBLEMS)) stderr.write(renderProblem(problem, "error", paint));
  if (Math.max(problems.length, warnings.length) > MAX_SHOWN_PROBLEMS)
    stderr.write("There are more; --json lists all.\n");
}

function paintFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : unpainted;
}
