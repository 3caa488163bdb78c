import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { succeed } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readText, tempFolder } from "../support/files.ts";

test("writes a plan that runs and passes its gate with nothing but Node", async () => {
  const options = { cwd: tempFolder(), env: { PATH: "", DOCKER_HOST: undefined } };
  const { plan } = await succeed(["init"], options);
  expect((await succeed(["pin", plan, "--check"], options)).changed).toEqual([]);
  await succeed(["execute", plan, "--out", "evidence"], options);
  expect((await succeed(["gate", "evidence"], options)).verdict).toBe("PASS");
});

test("points the workflows at the given actions and branch", async () => {
  const dir = tempFolder();
  await call("init", { dir, uses: "lab/fork@0123abc", branch: "release/2" });
  const workflows = readdirSync(join(dir, ".github/workflows")).map((name) => readText(dir, ".github/workflows", name));
  expect(readText(dir, ".github/workflows/benchlock.yml")).toMatch(
    /branches: \["release\/2"\].*uses: lab\/fork@0123abc/s,
  );
  expect(workflows.join()).not.toContain("benchlock/benchlock");
});

test("writes nothing when one of its files exists", async () => {
  const dir = tempFolder({ ".github/workflows/benchlock.yml": "mine" });
  expect(await call("init", { dir })).toMatchObject({ exitCode: 2, codes: ["file_exists"] });
  expect([readdirSync(dir), readText(dir, ".github/workflows/benchlock.yml")]).toEqual([[".github"], "mine"]);
});
