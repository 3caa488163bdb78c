import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { fieldsOf } from "../../../src/commands/fields.ts";
import { COMMANDS } from "../../../src/commands/index.ts";
import { progressBars, progressLines } from "../../../src/frontends/progress.ts";
import { benchlock, start } from "../../support/cli.ts";
import { ROOT, readJson, tempFolder } from "../../support/files.ts";
import { project } from "../../support/plans.ts";

test("--version is the package's, and --help lists every command", async () => {
  expect((await start(["--version"])).stdout).toBe(readJson(ROOT, "package.json").version);
  const { exitCode, stdout } = await start(["--help"]);
  expect(exitCode).toBe(0);
  for (const name of Object.keys(COMMANDS)) expect(stdout).toMatch(new RegExp(`^ +${name.split(" ")[0]} `, "m"));
});

test.each(Object.keys(COMMANDS))("every field of %s is described", async (name) => {
  const { default: command } = await COMMANDS[name]();
  expect(fieldsOf(command.input).filter(({ description }) => !description)).toEqual([]);
});

test.each([
  [["validat"], /validate/],
  [["execute", "plan.json"], /--out is required/],
  [["execute", "plan.json", "--out", "a", "--out", "b"], /one value/],
  [["execute", "plan.json", "--out", "a", "--isolation", "chroot"], /"docker"/],
  [["execute", "plan.json", "--out", "a", "--root", "data"], /NAME=DIR/],
  [["execute", "plan.json", "--out", "--isolation", "none"], /--out needs a value/],
  [["wdl", "chek"], /wdl check/],
  [["verify", "a", "b"], /too many/i],
  [["verify", "a", "--expect", ""], /sha256:/],
  [["verify", "a", "--expct", "x"], /--expect/],
])("%j is an unusable call", async (args, message) => {
  const { exitCode, json } = await benchlock(args, { cwd: tempFolder() });
  expect([exitCode, json]).toMatchObject([
    2,
    { ok: false, problems: [{ code: "usage", message: expect.stringMatching(message) }] },
  ]);
});

test("a problem is printed with its place, cause and fix, and no stack trace", async () => {
  const { cwd } = project((plan) => plan.comparators[0].argv.push("\u001b[2J\n::error::x"));
  const { exitCode, stderr } = await start(["validate", "plan.json", "absent.json"], { cwd });
  expect(exitCode).toBe(2);
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/^error plan\.json:\d+:\d+: The token "\\u001b\[2J\\n::error::x" .* \[argv_shell_like\]$/),
    expect.stringMatching(/^ {2}hint: /),
    "error absent.json: There is no such file or folder. [file_missing]",
  ]);
});

test("long work shows a line every ten seconds in a log, and short work shows nothing", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  const progress = progressLines((line) => lines.push(line));
  progress("Short", 10).done();
  const meter = progress("Hashing", 4096);
  meter.advance(1024);
  vi.advanceTimersByTime(10_000);
  meter.done();
  vi.advanceTimersByTime(30_000);
  expect(lines).toEqual(["Hashing: 1.0 KiB of 4.0 KiB, 10 s"]);
});

test("a terminal gets a bar", async () => {
  const terminal = Object.assign(new PassThrough({ encoding: "utf8" }), { isTTY: true, columns: 100 });
  let shown = "";
  terminal.on("data", (text) => {
    shown += text;
  });
  const meter = progressBars(terminal)("Hashing", 4096);
  onTestFinished(meter.done);
  meter.advance(2048);
  await vi.waitFor(
    () => expect(shown).toContain(`Hashing ${"█".repeat(12)}${"░".repeat(12)} 2.0 KiB of 4.0 KiB`),
    30_000,
  );
});
