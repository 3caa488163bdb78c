import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { runAction } from "../../support/actions.ts";
import { readText, tempFolder } from "../../support/files.ts";
import { script } from "../../support/plans.ts";
import { gatedRepository, github } from "../../support/pull-requests.ts";
import { which } from "../../support/tools.ts";

/** A PATH that has these programs and no other, so no `node`. */
function pathWith(...programs) {
  const folder = tempFolder();
  for (const name of programs) symlinkSync(which(name), join(folder, name));
  return folder;
}

describe("setup", () => {
  const setup = (inputs, env) => runAction("setup", inputs, { cwd: tempFolder(), env });

  test("gives the job a CLI that needs no node on PATH, even in a pull request with no checkout", async () => {
    const PATH = pathWith();
    const { exitCode, path } = await setup(
      { miniwdl: "none" },
      { ...(await github()).pullRequest("0".repeat(40)), PATH },
    );
    expect(exitCode).toBe(0);
    const { stdout } = await execa("benchlock", ["--version"], { env: { PATH: `${path}:${PATH}` } });
    expect(stdout).toMatch(/\d+\.\d+\.\d+/);
  });

  test("keeps the runner's miniwdl, unless another version is wanted", async () => {
    const folder = tempFolder({ "my tools/miniwdl": "#!/bin/sh\necho miniwdl v1.2.3\n" });
    const env = { PATH: pathWith(), BENCHLOCK_MINIWDL: join(folder, "my tools/miniwdl") };
    for (const miniwdl of ["auto", "1.2.3"])
      expect(await setup({ miniwdl }, env)).toMatchObject({ exitCode: 0, exported: {} });
    expect(await setup({ miniwdl: "1.2.4" }, env)).toMatchObject({ exitCode: 4, codes: ["miniwdl_missing"] });
    expect(await setup({ miniwdl: "latest" }, env)).toMatchObject({ exitCode: 2, codes: ["usage"] });
  });

  test("installs miniwdl where there is none, and keeps the job's tokens from the installer", async () => {
    const python = script(
      `echo "$* [$ACTIONS_RUNTIME_TOKEN$INPUT_TOKEN]" >> "$CALLS"\n[ "$3" = pip ] || { mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; }`,
    );
    const folder = tempFolder({ python3: python });
    const PATH = `${folder}:${pathWith("mkdir", "cp")}`;
    const env = { PATH, BENCHLOCK_MINIWDL: "", CALLS: join(folder, "calls"), ACTIONS_RUNTIME_TOKEN: "secret" };
    const { exported, path } = await setup({ token: "secret" }, env);
    expect(exported).toEqual({ BENCHLOCK_MINIWDL: join(path, "miniwdl") });
    expect(readText(folder, "calls")).toMatch(/^-I -m venv \S+ \[]\n-I -m pip install .*miniwdl==1\.15\.0 \[]\n$/);
  });
});

test("pr-gate judges a pull request with no node on PATH", async () => {
  const { cwd, base, propose } = await gatedRepository();
  await propose({});
  const env = { ...(await github()).pullRequest(base), PATH: pathWith("git", "setpriv", "prlimit") };
  const inputs = { plans: "plan.json", slot: "caller=tools/caller", isolation: "none" };
  expect(await runAction("pr-gate", inputs, { cwd, env })).toMatchObject({ codes: [], outputs: { verdict: "PASS" } });
});
