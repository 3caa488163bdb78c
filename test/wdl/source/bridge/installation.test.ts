import { join } from "node:path";
import { expect, test } from "vitest";
import { hashInstallation } from "../../../../src/wdl/source/bridge/installation.ts";
import { findInterpreter, interpreterNamedBy } from "../../../../src/wdl/source/bridge/interpreter.ts";
import { tempFolder, writeFiles } from "../../../support/files.ts";
import { codesFrom } from "../../../support/host.ts";

test.each([
  ["#!/opt/conda/bin/python3.12\nimport re\n", "/opt/conda/bin/python3.12"],
  ["#!/home/u/.local/pipx/venvs/miniwdl/bin/python -E\n", "/home/u/.local/pipx/venvs/miniwdl/bin/python"],
  ["#!/bin/sh\n'''exec' \"/my envs/a/bin/python3\" \"$0\" \"$@\"\n' '''\n", "/my envs/a/bin/python3"],
  ["#!/usr/bin/env python3\n", "python3"],
  ["#!/usr/bin/env bash\nexec pyenv exec miniwdl\n", undefined],
])("the Python of %j", (script, python) => {
  expect(interpreterNamedBy(script)).toBe(python);
});

test("a shim leads to the Python beside it, and BENCHLOCK_MINIWDL wins over PATH", () => {
  const shims = () => tempFolder({ miniwdl: "#!/usr/bin/env bash\n", python3: "#!/usr/bin/env bash\n" });
  const [onPath, chosen] = [shims(), shims()];
  expect(findInterpreter({ PATH: onPath })).toBe(join(onPath, "python3"));
  expect(findInterpreter({ PATH: onPath, BENCHLOCK_MINIWDL: join(chosen, "miniwdl") })).toBe(join(chosen, "python3"));
});

function installation(files = {}, version = "1.13.1") {
  const site = tempFolder({ "WDL/Tree.py": "a", "lark/lark.py": "b", "bridge/main.py": "c", ...files });
  const packages = [
    { name: "miniwdl", version, roots: [join(site, "WDL")] },
    { name: "lark", version: "1.3", roots: [join(site, "lark")] },
  ];
  const located = { python: "/usr/bin/python3", python_version: "3.12.1", prefix: "/usr", packages };
  return { site, ...hashInstallation(located, join(site, "bridge")) };
}

test("the identity follows every source file, and neither the folder nor bytecode caches", () => {
  const { identity } = installation();
  expect(installation({ "WDL/__pycache__/Tree.pyc": "x" }).identity).toEqual(identity);
  for (const path of ["WDL/Tree.py", "lark/new.py", "bridge/main.py"])
    expect(installation({ [path]: "x" }).identity.digest).not.toBe(identity.digest);
});

test.each(["lark/lark.py", "WDL/new.py"])("a write to %s after hashing is refused", async (path) => {
  const { site, recheck } = installation();
  expect(await codesFrom(recheck)).toEqual([]);
  writeFiles(site, { [path]: "changed" });
  expect(await codesFrom(recheck)).toEqual(["miniwdl_changed"]);
});

test("miniwdl before 1.13 is refused", async () => {
  expect(await codesFrom(() => installation({}, "1.9.1"))).toEqual(["miniwdl_too_old"]);
  expect(await codesFrom(() => installation({}, "1.15.0"))).toEqual([]);
});
