import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../../src/frontends/programs.ts";
import { succeed } from "../support/cli.ts";
import { asOrdinaryUser, ORDINARY_USER } from "../support/engines.ts";
import { tempFolder } from "../support/files.ts";
import { project } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

test("a program's status and streams come back, whether or not it reads its input", async () => {
  const input = Buffer.alloc(200_000, "a");
  expect(await runProgram("cat", [], { input })).toEqual({ exitCode: 0, stdout: input, stderr: "" });
  expect(await runProgram("sh", ["-c", "echo no >&2; exit 3"], { input })).toMatchObject({
    exitCode: 3,
    stderr: "no\n",
  });
  await expect(runProgram(join(tempFolder(), "absent"), [])).rejects.toMatchObject({ code: "ENOENT" });
});

describeWith([ORDINARY_USER], "a folder on PATH that the user may not enter", () => {
  test("leaves --json one object", async () => {
    const { cwd } = project();
    const shut = tempFolder();
    chmodSync(shut, 0o600);
    const user = asOrdinaryUser(cwd);
    const env = { ...user.env, PATH: `${shut}${delimiter}${process.env.PATH}` };
    expect((await succeed(["validate", "plan.json", "--out", "out"], { ...user, env, cwd })).ok).toBe(true);
  });
});
