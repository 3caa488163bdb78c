import { styleText } from "node:util";
import { CommanderError } from "commander";
import { invoke, type Result, resultOfError, toJson } from "../../commands/define.ts";
import { problem } from "../../core/codes.ts";
import { errorCode } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { Failure } from "../../core/problems.ts";
import { type Paint, quoteToolOutput, renderProblem, renderTerminal, unpainted } from "../../report/terminal.ts";
import { createHost, type Installation } from "../host.ts";
import { progressBars, progressLines } from "../progress.ts";
import { parseCommandLine } from "./program.ts";

const MAX_SHOWN_PROBLEMS = 100;

export async function main(installation: Installation): Promise<void> {
  const { stdout, stderr } = process;
  const argv = process.argv.slice(2);
  // A reader such as `head` may leave early. The exit code must still be the command's own.
  stdout.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") throw error;
  });
  const host = createHost(installation, {
    progress: stderr.isTTY ? progressBars(stderr) : progressLines((line) => stderr.write(`${line}\n`)),
    toolOutput: (text) => host.ci && stderr.write(quoteToolOutput(text)),
  });
  host.serveAgent = async (options) => (await import("../mcp/server.ts")).serve(installation, host, options);
  const result = await run(argv, host);
  if (!result) return;
  process.exitCode = result.exitCode;
  // What follows `--` is another program's command line.
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (own.includes("--json")) stdout.write(`${JSON.stringify(toJson(result)).replaceAll("##[", "##\\u005b")}\n`);
  else print(result);
}

async function run(argv: readonly string[], host: Host): Promise<Result | undefined> {
  try {
    const { command, given, spell } = await parseCommandLine(argv, (help) => process.stderr.write(help));
    return await invoke(command, given, host, spell);
  } catch (error) {
    if (!(error instanceof CommanderError)) return resultOfError(error, host);
    if (error.exitCode === 0) return undefined;
    const message = error.code === "commander.help" ? "Name a command." : error.message.replace(/^error: /, "");
    return resultOfError(new Failure([problem("usage", message, { hint: "Add --help to see the usage." })]), host);
  }
}

function print({ report, problems, warnings }: Result): void {
  const { stdout, stderr } = process;
  const paint = paintFor(stderr);
  if (report) stdout.write(renderTerminal(report, paintFor(stdout)));
  if (report && problems.length + warnings.length > 0) stderr.write("\n");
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
