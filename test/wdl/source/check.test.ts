import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { checkSource } from "../../../src/wdl/source/check.ts";
import { diskSource, memorySource } from "../../../src/wdl/source/source.ts";
import { benchlock } from "../../support/cli.ts";
import { tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { sharedMiniwdl } from "../../support/wdl.ts";

const TASKS = 'version 1.0\ntask greet {\n  command <<< echo hi >>>\n  output { String said = "hi" }\n}\n';
const importing = (uri) => `version 1.0\nimport "${uri}" as lib\nworkflow main {\n  call lib.greet\n}\n`;
const LOOSE = "version 1.0\nworkflow loose {\n  input { Int? n }\n  output { Int m = n }\n}\n";

describeWith(["miniwdl"], "checking WDL", () => {
  const miniwdl = sharedMiniwdl();
  const codes = ({ problems }) => problems.map(({ code }) => code);
  const inMemory = (files, options) => checkSource(miniwdl, memorySource(Object.entries(files), "main.wdl", options));
  const onDisk = (folder, options = {}) =>
    checkSource(
      miniwdl,
      diskSource(join(folder, "main.wdl"), { imports: {}, import_paths: [], quant_check: true, ...options }),
    );

  test("a workflow and its imports pass, and are listed", async () => {
    const checked = await inMemory({ "main.wdl": importing("lib/tasks.wdl"), "lib/tasks.wdl": TASKS, "x.wdl": "" });
    expect(checked.problems).toEqual([]);
    expect(checked.files.map(({ name }) => name)).toEqual(["main.wdl", "lib/tasks.wdl"]);
  });

  test("the inputs that a call lacks are listed in one order", async () => {
    const inputs = [..."hcafbged"].map((name) => `Int ${name}`).join(" ");
    const text = `version 1.0\ntask t { input { ${inputs} } command {} }\nworkflow w { call t }\n`;
    const { lint } = await inMemory({ "main.wdl": text });
    expect(lint.find(({ rule }) => rule === "IncompleteCall").message).toContain("(a, b, c, d, e, f, g, h)");
  });

  test("every type error is reported, in the file that has it", async () => {
    const broken = "version 1.0\ntask greet {\n  Int a = nope\n  Int b = [1]\n  command {}\n}\n";
    const { problems } = await inMemory({ "main.wdl": importing("tasks.wdl"), "tasks.wdl": broken });
    expect(problems).toMatchObject([
      { code: "wdl_invalid", file: "tasks.wdl", line: 3, column: 11 },
      { code: "wdl_invalid", file: "tasks.wdl", line: 4 },
    ]);
  });

  test.each([
    ["version 1.0\nworkflow w {\n  Int a = = 1\n}\n", "wdl_syntax", 'Unexpected "= 1".'],
    ["version 1.0\nworkflow w {\n", "wdl_syntax", "The file ends before a bracket, string or command is closed."],
    ["\n", "wdl_empty", "The file is empty."],
    [importing("main.wdl"), "wdl_import_cycle", "The imports never end."],
  ])("a broken file names its cause: %j", async (text, code, message) => {
    expect((await inMemory({ "main.wdl": text })).problems).toMatchObject([{ code, message }]);
  });

  test("every missing import is reported at its statement", async () => {
    const { problems } = await inMemory({ "main.wdl": 'version 1.0\nimport "a.wdl"\nimport "../../b.wdl"\n' });
    expect(problems).toMatchObject([2, 3].map((line) => ({ code: "wdl_import_missing", file: "main.wdl", line })));
  });

  test("a file saved on Windows has the clean file's result and digest", async () => {
    const saved = await inMemory({ "main.wdl": `\ufeff${TASKS.replaceAll("\n", "\r\n")}` });
    const clean = await inMemory({ "main.wdl": TASKS });
    // Only the hash of the stored bytes, which a plan pins, tells them apart.
    expect(saved).toEqual({ ...clean, files: [{ ...clean.files[0], sha256: saved.files[0].sha256 }] });
  });

  test("draft-2 passes", async () => {
    const text = "task t {\n  Int n\n  command { echo ${n} }\n}\nworkflow w {\n  call t\n}\n";
    expect(codes(await inMemory({ "main.wdl": text }))).toEqual([]);
  });

  test("code that is loose with optional types passes only without the quantifier check", async () => {
    expect((await inMemory({ "main.wdl": LOOSE })).problems).toMatchObject([
      { hint: expect.stringMatching(/--no-quant-check/) },
    ]);
    expect(codes(await inMemory({ "main.wdl": LOOSE }, { quant_check: false }))).toEqual([]);
  });

  test("an import is found on an import path", async () => {
    const folder = tempFolder({ "main.wdl": importing("tasks.wdl"), "lib/tasks.wdl": TASKS });
    expect(codes(await onDisk(folder))).toEqual(["wdl_import_missing"]);
    expect(codes(await onDisk(folder, { import_paths: [join(folder, "lib")] }))).toEqual([]);
    expect(() => onDisk(folder, { import_paths: [join(folder, "lib"), "libs"] })).toThrow('no folder "libs"');
  });

  test("a URL is never fetched, and a vendored copy serves while it matches its pin", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(TASKS, () => requests++));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/v1/tasks.wdl`;
    const folder = tempFolder({ "main.wdl": importing(url), "vendor/copy.wdl": TASKS });
    const pinned = (text) => ({ imports: { [url]: { path: join(folder, "vendor/copy.wdl"), sha256: sha256(text) } } });
    expect(codes(await onDisk(folder))).toEqual(["wdl_import_remote"]);
    expect(codes(await onDisk(folder, pinned(TASKS)))).toEqual([]);
    expect(codes(await onDisk(folder, pinned("other")))).toEqual(["wdl_import_changed"]);
    expect(requests).toBe(0);
  });

  test("an import cannot show the text of a file that is not WDL", async () => {
    const other = tempFolder({ "notes.txt": "private words" });
    for (const uri of [join(other, "notes.txt"), `file://${other}/notes.txt`, "linked.wdl"]) {
      const folder = tempFolder({ "main.wdl": importing(uri) });
      symlinkSync(join(other, "notes.txt"), join(folder, "linked.wdl"));
      expect(codes(await onDisk(folder))).toEqual(["wdl_import_outside"]);
    }
  });

  test("the command checks a folder, fails only the broken file, and records miniwdl", async () => {
    const cwd = tempFolder({ "wdl/good.wdl": TASKS, "wdl/loose.wdl": LOOSE });
    const { exitCode, json } = await benchlock(["wdl", "check", "wdl"], { cwd });
    expect(exitCode).toBe(1);
    expect(json.sources).toMatchObject([
      { source: "wdl/good.wdl", ok: true },
      { source: "wdl/loose.wdl", ok: false },
    ]);
    expect(json.problems).toMatchObject([{ file: "wdl/loose.wdl", line: 4 }]);
    expect(json.runner).toMatchObject({ miniwdl: /^1\./, packages: { lark: /^1\./ } });
  });

  test("lint warns, and fails only a strict check", async () => {
    const cwd = tempFolder({ "a.wdl": "version 1.0\nworkflow w {\n  Int unused = 1\n  output {}\n}\n" });
    const check = (...flags) => benchlock(["wdl", "check", "a.wdl", ...flags], { cwd });
    expect(await check()).toMatchObject({ exitCode: 0, json: { warnings: [{ code: "wdl_lint", line: 3 }] } });
    expect(await check("--strict")).toMatchObject({ exitCode: 1, codes: ["wdl_lint"] });
    expect(await check("--strict", "--suppress", "UnusedDeclaration")).toMatchObject({ exitCode: 0 });
  });
});

test("without miniwdl, the command says how to get it", async () => {
  const cwd = tempFolder({ "a.wdl": TASKS });
  const result = await benchlock(["wdl", "check", "a.wdl"], { cwd, env: { PATH: cwd, BENCHLOCK_MINIWDL: "" } });
  expect(result).toMatchObject({
    exitCode: 4,
    json: { problems: [{ code: "miniwdl_missing", hint: expect.stringMatching(/pipx/) }] },
  });
});
