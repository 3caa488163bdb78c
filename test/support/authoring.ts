import { join } from "node:path";
import { call } from "./commands.ts";
import { tempFolder, writeFiles } from "./files.ts";
import { fixtureOf } from "./wdl.ts";

export const VALID = `version 1.0

workflow count_lines {
  input {
    File text
  }
  call count { input: text = text }
  output {
    Int lines = count.lines
  }
}

task count {
  input {
    File text
  }
  command <<<
    wc -l < "~{text}"
  >>>
  output {
    Int lines = read_int(stdout())
  }
}
`;

/** Two mistakes, of which the first hides the second. */
export const BROKEN = VALID.replace("call count {", "call count {{").replace("count.lines", "count.lnes");

/** Valid, and counts the wrong thing. */
export const MISTAKEN = VALID.replace("wc -l", "wc -c");

/** Mends the mistake that the first diagnostic names. It serves as a repair command's body and as an agent's. */
export function mend(text, [{ code }]) {
  return code === "wdl_syntax" ? text.replace("{{", "{") : text.replace("count.lnes", "count.lines");
}

/** The argv of a repair command. `body` sees `request` and its `text`, and answers through `reply(text)`. */
export function repairer(body) {
  const prelude = `
    const fs = require("node:fs");
    const request = JSON.parse(fs.readFileSync(0, "utf8"));
    const text = request.files["main.wdl"];
    const reply = (next) => console.log(JSON.stringify({ files: { "main.wdl": next } }));`;
  return [process.execPath, "-e", `${prelude}\n${body}`];
}

export const MENDER = repairer(`reply((${mend})(text, request.diagnostics))`);

/** A folder with settings that name a store, and `run`, which calls a command with them. */
export function workshop(files = {}, settings = {}, cwd = tempFolder()) {
  writeFiles(cwd, { "benchlock.json": { store_root: "store", ...settings }, "wdl/main.wdl": BROKEN, ...files });
  const config = join(cwd, "benchlock.json");
  const run = (name, input = {}, host = undefined) => call(name, { config, ...input }, host);
  return { cwd, config, from: join(cwd, "wdl"), store: join(cwd, "store"), run };
}

/** The input that updates the revision which a command has just reported. */
export function basedOn({ draft_id, revision, content_digest }) {
  return { draft_id, expect_revision: revision, expect_digest: content_digest };
}

/** A workshop where drafts may be tested, with a pinned fixture that expects three lines. Its own WDL stays broken. */
export async function testingWorkshop(settings = {}, files = {}, cwd = undefined) {
  const fixture = fixtureOf("three-lines", {
    source: { wdl: "../../wdl/main.wdl" },
    inputs: { text: { $fixture: "three.txt" } },
    assertions: [{ kind: "value_equals", output: "lines", expected: 3 }],
  });
  const shop = workshop(
    { "tests/lines/fixture.json": fixture, "tests/lines/three.txt": "a\nb\nc\n", ...files },
    { draft_testing: true, runs_root: "runs", ...settings },
    cwd,
  );
  const { problems } = await call("pin", { file: join(shop.cwd, "tests/lines") });
  if (problems.length > 0) throw new Error(problems[0].message);
  return { ...shop, fixtures: [join(shop.cwd, "tests")] };
}
