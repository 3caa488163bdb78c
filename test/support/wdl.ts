import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { withMiniwdl } from "../../src/wdl/source/bridge/miniwdl.ts";
import { call } from "./commands.ts";
import { tempFolder, writeFiles } from "./files.ts";
import { testHost } from "./host.ts";

/** One miniwdl process for all the tests of a suite. */
export function sharedMiniwdl() {
  const shared = {};
  let release: () => void;
  let finished: Promise<void>;
  beforeAll(
    () =>
      new Promise((ready, failed) => {
        const hold = (miniwdl) =>
          new Promise((done) => {
            release = done;
            ready(void Object.assign(shared, miniwdl));
          });
        finished = withMiniwdl(testHost(), hold).catch(failed);
      }),
  );
  afterAll(() => {
    release();
    return finished;
  });
  return shared;
}

/** A one-task WDL file. */
export const taskWdl = ({ inputs = "", command = "true", outputs = "", runtime = "" }) =>
  `version 1.1\ntask t {\n  input { ${inputs} }\n  command <<<\n${command}\n>>>\n  output { ${outputs} }\n  runtime { ${runtime} }\n}\n`;

export const fixtureOf = (id, fields = {}) => ({
  schema: "benchlock.fixture.v1",
  id,
  version: "1.0.0",
  source: { wdl: "main.wdl" },
  assertions: [],
  ...fields,
});

/** A folder of pinned fixtures, from `{id: {wdl, data?, ...fields}}`. `wdl` is a text, or the parts of one task. */
export async function fixtureSuite(cases, root = tempFolder()) {
  const folder = join(root, "tests");
  for (const [id, { wdl, data, ...fields }] of Object.entries(cases)) {
    const text = typeof wdl === "string" ? wdl : taskWdl(wdl);
    writeFiles(join(folder, id), { "main.wdl": text, "fixture.json": fixtureOf(id, fields), ...data });
    const { problems } = await call("pin", { file: join(folder, id) });
    if (problems.length > 0) throw new Error(problems[0].message);
  }
  const test = (input = {}, host = undefined) =>
    call(
      "wdl test",
      { fixtures: [folder], isolation: "bubblewrap", yes: !input.plan && !input.approve, ...input },
      host,
    );
  return { root, folder, out: join(root, "out"), test };
}

/** Each case's first problem code, or its status. */
export const outcomes = ({ json }) =>
  Object.fromEntries((json.cases ?? []).map(({ name, status, problems }) => [name, problems[0]?.code ?? status]));

/** A Git repository of `files`, whose fixtures under `tests` are pinned. */
export async function wdlRepository(files) {
  const root = tempFolder(files);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd: root });
  git("init", "--quiet");
  const pin = (file, input = {}) => call("pin", { file: join(root, file), ...input });
  for (const file of Object.keys(files).filter((it) => it.endsWith("fixture.json"))) await pin(file);
  const test = (input = {}) =>
    call("wdl test", { fixtures: [join(root, "tests")], isolation: "bubblewrap", yes: !input.plan, ...input });
  const commit = () => {
    git("add", "--all");
    git("commit", "--quiet", "--message", "Change");
  };
  return { root, pin, test, git, commit };
}
