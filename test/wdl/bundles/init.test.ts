import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/digest.ts";
import { readBundle } from "../../../src/wdl/bundles/folder.ts";
import { call } from "../../support/commands.ts";
import { tempFolder } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";

const wdl = (...imports) => `version 1.0\n${imports.map((uri, at) => `import "${uri}" as i${at}\n`).join("")}`;
const task = 'task t { command <<<\nimport "fmt"\n>>> }\n';
const URL = "https://example.org/lib/remote.wdl";

async function init(files, settings = {}) {
  const folder = tempFolder({ ...files, "benchlock.json": settings });
  const [out, config] = [join(tempFolder(), "bundle"), join(folder, "benchlock.json")];
  return { out, ...(await call("bundle init", { wdl: join(folder, "flows/My Flow.wdl"), out, config })) };
}

const project = {
  "flows/My Flow.wdl": `\ufeff${wdl("../tasks/a.wdl", "shared.wdl", URL).replaceAll("\n", "\r\n")}workflow w {}\r\n`,
  "tasks/a.wdl": wdl() + task,
  "tasks/unused.wdl": wdl(),
  "library/shared.wdl": wdl() + task,
  "third-party/copy.wdl": wdl() + task,
};
const settings = {
  import_paths: ["library"],
  imports: { [URL]: { path: "third-party/copy.wdl", sha256: sha256(wdl() + task) } },
};

test("a bundle gets exactly the imported files, in their places", async () => {
  const { name, manifest, files } = readBundle((await init(project, settings)).out);
  expect(name).toBe("my-flow@0.1.0");
  expect([...files.keys()]).toEqual([
    "flows/My Flow.wdl",
    "library/shared.wdl",
    "tasks/a.wdl",
    "vendor/example.org/lib/remote.wdl",
  ]);
  expect(manifest.imports).toEqual({ "shared.wdl": "library/shared.wdl", [URL]: "vendor/example.org/lib/remote.wdl" });
});

test("every import that cannot be had is reported at its line", async () => {
  expect((await init(project)).problems).toMatchObject([
    { code: "wdl_import_missing", line: 3 },
    { code: "wdl_import_remote", line: 4 },
  ]);
});

test("an import that stands for two files is refused", async () => {
  const files = { ...project, "tasks/a.wdl": wdl("shared.wdl"), "tasks/shared.wdl": wdl() };
  expect((await init(files, settings)).codes).toEqual(["bundle_import_ambiguous"]);
});

describeWith(["miniwdl"], "a new bundle", () => {
  test("checks without the settings that it was made with", async () => {
    const { out } = await init(project, settings);
    expect((await call("wdl check", { sources: [out] })).problems).toEqual([]);
  });
});
