import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/wdl/settings.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom } from "../support/host.ts";

const hash = "a".repeat(64);
const load = (settings) => loadSettings(join(tempFolder({ "benchlock.json": settings }), "benchlock.json"));

test("relative paths resolve from the settings file", () => {
  const folder = tempFolder({
    "conf/benchlock.json": {
      input_roots: ["../data", "/mnt/reads"],
      runs_root: "runs",
      import_paths: ["lib"],
      imports: { "https://example.org/a.wdl": { path: "vendor/a.wdl", sha256: hash } },
    },
  });
  expect(loadSettings(join(folder, "conf/benchlock.json"))).toMatchObject({
    input_roots: [join(folder, "data"), "/mnt/reads"],
    runs_root: join(folder, "conf/runs"),
    import_paths: [join(folder, "conf/lib")],
    imports: { "https://example.org/a.wdl": { path: join(folder, "conf/vendor/a.wdl") } },
  });
});

test("everything that grants authority is off by default", () => {
  expect(load({})).toMatchObject({ input_roots: [], runs_root: undefined, allowlist: [], draft_testing: false });
});

test("an image maps to a digest or an ID, and never to a tag", async () => {
  expect(await codesFrom(() => load({ images: { a: `sha256:${hash}`, b: `host/b:1@sha256:${hash}` } }))).toEqual([]);
  expect(await codesFrom(() => load({ images: { a: "host/a:latest" } }))).toEqual(["invalid_value"]);
});

test("a misspelt setting and a bad budget are reported together", async () => {
  const codes = await codesFrom(() => load({ input_root: [], budgets: { tasks: 0 } }));
  expect(codes).toEqual(["unknown_field", "invalid_value"]);
});

test("a settings file that is named must exist", () => {
  expect(() => loadSettings(join(tempFolder(), "absent.json"))).toThrow(/ENOENT/);
});
