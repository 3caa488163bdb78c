import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findInterpreter } from "../../../src/wdl/source/bridge/interpreter.ts";
import { LINT_RULES } from "../../../src/wdl/source/lint-rules.ts";
import { commit } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { start } from "../../support/cli.ts";
import { call } from "../../support/commands.ts";
import { example } from "../../support/docs.ts";
import { tempFolder, writeFiles } from "../../support/files.ts";
import { acceptance, github } from "../../support/pull-requests.ts";
import { describeWith } from "../../support/tools.ts";

const UNUSED = "version 1.0\ntask t {\n  Int idle = 1\n  command {}\n}\n";
const ODD_KEY = "version 1.0\ntask t {\n  command {}\n  runtime { colour: 1 }\n}\n";
const BROKEN = "version 1.0\nworkflow w {\n  Int a = nope\n  Int b = nope\n}\n";

/** The folder's name would be a pattern, were it taken for one. */
async function check(files, settings, input = {}) {
  const root = writeFiles(join(tempFolder(), "lab [1] {a,b}"), { ...files, "benchlock.json": settings });
  const result = await call("wdl check", { sources: [root], config: join(root, "benchlock.json"), ...input });
  return { ...result, files: (result.json.warnings ?? []).map(({ file }) => file.slice(root.length + 1)) };
}

describeWith(["miniwdl"], "lint", () => {
  test("is suppressed by rule, and by the path of the file that has it", async () => {
    const files = {
      "key.wdl": ODD_KEY,
      "legacy/deep/a.wdl": UNUSED,
      "legacy2/a.wdl": UNUSED,
      "main.wdl": 'version 1.0\nimport "legacy/deep/a.wdl"\nworkflow w { call a.t }\n',
      "tasks/old_a.wdl": UNUSED,
    };
    const all = await check(files, {});
    expect([all.files.length, all.json.suppressed]).toEqual([4, 0]);
    const settings = example("docs/wdl-tests.md", "json", "suppress_lint");
    expect(await check(files, settings)).toMatchObject({ files: ["legacy2/a.wdl"], json: { suppressed: 3 } });
    const strict = await check(files, settings, { strict: true });
    expect(strict.json.sources.map(({ ok }) => ok)).toEqual([true, true, false, true, true]);
  });

  test("with an unknown name is refused, with the nearest name", async () => {
    const refusal = { exitCode: 2, problems: [{ message: expect.stringMatching(/UnusedCall\b/) }] };
    expect(await check({ "a.wdl": UNUSED }, { suppress_lint: [{ rule: "unusedcal" }] })).toMatchObject(refusal);
    expect(await check({ "a.wdl": UNUSED }, {}, { suppress: ["Deprecated,UnusedCalls"] })).toMatchObject(refusal);
  });

  test("is all that can be suppressed", async () => {
    const everything = { suppress_lint: LINT_RULES.map((rule) => ({ rule })) };
    expect(await check({ "a.wdl": BROKEN }, everything)).toMatchObject({ exitCode: 1, json: { suppressed: 0 } });
    for (const rule of ["wdl_invalid", "UnknownIdentifier"])
      expect(await check({ "a.wdl": BROKEN }, { suppress_lint: [{ rule }] })).toMatchObject({ exitCode: 2 });
  });

  test("has no rule that cannot be named", () => {
    const script = "from WDL import Lint; print(*(it.__name__ for it in Lint._all_linters), end='')";
    const rules = execFileSync(findInterpreter(process.env), ["-c", script]).toString().split(" ");
    expect(LINT_RULES).toEqual(expect.arrayContaining(rules));
  });

  test("that repeats is shown once, in the terminal, the annotations and the summary, and errors are not", async () => {
    const cwd = tempFolder({ ...Object.fromEntries([..."abcde"].map((it) => [`${it}.wdl`, UNUSED])), "z.wdl": BROKEN });
    const { stdout, stderr } = await start(["wdl", "check", "."], { cwd });
    expect(stdout).toMatch(/Lint warnings\s+5\s+Lint suppressed\s+0/);
    const { annotations, summary } = await runAction("wdl-check", {}, { cwd });
    for (const text of [stderr, annotations.join("\n"), summary]) {
      expect([text.match(/nothing references/g).length, text.match(/Unknown identifier/g).length]).toEqual([1, 2]);
      expect(text.replaceAll("\\", "")).toContain("Also at b.wdl:3, c.wdl:3, d.wdl:3 and 1 more.");
    }
  });

  test("is not suppressed by a pull request until that is accepted", async () => {
    const cwd = tempFolder({ "a.wdl": UNUSED, "key.wdl": ODD_KEY });
    const byPath = { rule: "UnknownRuntimeKey", paths: ["k*.wdl"] };
    const base = await commit(writeFiles(cwd, { "benchlock.json": { suppress_lint: [byPath] } }));
    await commit(writeFiles(cwd, { "benchlock.json": { suppress_lint: [byPath, { rule: "UnusedDeclaration" }] } }));
    const env = (await github()).pullRequest(base);
    const lintOf = ({ annotations }) => annotations.flatMap((it) => /title=wdl_lint,file=([^,]+)/.exec(it)?.[1] ?? []);
    const proposed = await runAction("pr-gate", { wdl: "." }, { cwd, env });
    expect(lintOf(proposed)).toEqual(["a.wdl"]);
    expect(lintOf(await runAction("pr-gate", { wdl: ".", accept: acceptance(proposed) }, { cwd, env }))).toEqual([]);
  });
});
