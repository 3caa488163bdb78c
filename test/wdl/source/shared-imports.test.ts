import { execFileSync } from "node:child_process";
import { join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { checkSource } from "../../../src/wdl/source/check.ts";
import { memorySource } from "../../../src/wdl/source/source.ts";
import { call } from "../../support/commands.ts";
import { tempFolder } from "../../support/files.ts";
import { testHost } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";
import { sharedMiniwdl } from "../../support/wdl.ts";

const wdl = (imports, body = "") => `version 1.0\n${imports.map((it) => `import ${it}\n`).join("")}${body}\n`;
const TASK = wdl([], "task t { input { Int unused = 1 } command {} }");

describeWith(["miniwdl"], "imports that documents share", () => {
  const miniwdl = sharedMiniwdl();
  const check = (files, entry = "main.wdl") => checkSource(miniwdl, memorySource(Object.entries(files), entry));
  const places = (found) => found.map(({ rule, code, file, line }) => `${rule ?? code} ${file}:${line}`);

  test("have the lint that `miniwdl check` gives", async () => {
    const files = {
      "a/t.wdl": TASK,
      "b/t.wdl": TASK,
      "sub.wdl": wdl(['"a/t.wdl" as lib'], "workflow inner { call lib.t }"),
      "main.wdl": wdl(
        ['"a/t.wdl" as one', '"a/t.wdl" as two', '"b/t.wdl" as three', '"b/t.wdl" as idle', '"sub.wdl"'],
        "workflow w { call one.t as x  call two.t as y  call three.t as z  call sub.inner }",
      ),
    };
    await check(files, "sub.wdl");
    const { lint } = await check(files);
    expect(places(lint)).toEqual([
      "UnusedImport main.wdl:5",
      "UnusedDeclaration a/t.wdl:2",
      "UnusedDeclaration b/t.wdl:2",
    ]);
    const stock = execFileSync("miniwdl", ["check", "main.wdl"], { cwd: tempFolder(files), stdio: "pipe" }).toString();
    const findings = [...stock.matchAll(/\(Ln (\d+), Col \d+\) (\w+),/g)].map(([, line, rule]) => `${rule} ${line}`);
    expect(new Set(lint.map(({ rule, line }) => `${rule} ${line}`))).toEqual(new Set(findings));
  });

  test("are checked again when the same text has other imports, and an error keeps its own file's name", async () => {
    const main = wdl(['"lib.wdl"'], "workflow w { call lib.t }");
    expect((await check({ "main.wdl": main, "lib.wdl": TASK })).problems).toEqual([]);
    expect(places((await check({ "main.wdl": main, "lib.wdl": wdl([]) })).problems)).toEqual([
      "wdl_invalid main.wdl:3",
    ]);
    expect(places((await check({ "main.wdl": main })).problems)).toEqual(["wdl_import_missing main.wdl:2"]);
    for (const [broken, code] of [
      ["task t { Int n = nope command {} }", "wdl_invalid"],
      ["task t t", "wdl_syntax"],
    ]) {
      for (const folder of ["a", "b"]) {
        const files = { [`${folder}/main.wdl`]: main, [`${folder}/lib.wdl`]: wdl([], broken) };
        expect(places((await check(files, `${folder}/main.wdl`)).problems)).toEqual([`${code} ${folder}/lib.wdl:2`]);
      }
    }
  });

  test("may nest ten deep, by any path, even where each level imports the next many times", async () => {
    const level = (n) => wdl(n < 11 ? [..."abcdefgh"].map((name) => `"f${n + 1}.wdl" as ${name}`) : []);
    const files = Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`f${index + 1}.wdl`, level(index + 1)]));
    // Loaded at each statement, these would be 8^9 documents.
    expect((await check(files, "f2.wdl")).problems).toEqual([]);
    expect(places((await check(files, "f1.wdl")).problems)).toEqual(["wdl_import_cycle f10.wdl:2"]);
    const twoWays = { ...files, "main.wdl": wdl(['"f9.wdl"', '"f2.wdl"']) };
    expect(places((await check(twoWays)).problems)).toEqual(["wdl_import_cycle f10.wdl:2"]);
  });

  test("report a finding once, however the file is reached, while progress is shown", async () => {
    const user = wdl(['"t.wdl" as lib'], "workflow w { call lib.t }");
    const folder = tempFolder({ "lib/t.wdl": TASK, "a.wdl": user, "b.wdl": user });
    const shown = [];
    const progress = (label, _, status) => ({ advance() {}, done: () => shown.push(`${label}: ${status()}`) });
    const input = { sources: [relative(".", folder)], path: [join(folder, "lib")] };
    const { json } = await call("wdl check", input, testHost({ progress }));
    expect(json.warnings.map(({ file }) => resolve(file))).toEqual([join(folder, "lib/t.wdl")]);
    expect(shown).toEqual(["Checking WDL: 3 of 3 sources"]);
  });
});
