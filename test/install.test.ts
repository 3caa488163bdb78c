import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { commit } from "./support/act.ts";
import { example } from "./support/docs.ts";
import { IMAGES, NEEDS } from "./support/engines.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "./support/files.ts";
import { describeWith } from "./support/tools.ts";

const SOURCES = {
  async "npm pack"() {
    const folder = tempFolder();
    await execa({ cwd: ROOT })`npm pack --silent --pack-destination ${folder}`;
    return join(folder, readdirSync(folder)[0]);
  },
  async "a git URL"() {
    const folder = tempFolder();
    for (const path of [
      "package.json",
      "package-lock.json",
      ".gitignore",
      ".gitattributes",
      ...readJson(ROOT, "package.json").files,
    ]) {
      cpSync(join(ROOT, path), join(folder, path), { recursive: true });
    }
    await commit(folder);
    return `git+file://${folder}`;
  },
};

/** A project outside the checkout that has installed the package, with no registry. */
async function installedFrom(source) {
  const cwd = tempFolder({ "package.json": { type: "module" } });
  const run = execa({ cwd, preferLocal: true, localDir: cwd });
  await run`npm install --offline --allow-git=all ${await SOURCES[source]()}`;
  return { cwd, run };
}

describe.each(Object.keys(SOURCES))("installed from %s", (source) => {
  test("the CLI writes the example, and the library runs it as the docs show", async () => {
    const { cwd, run } = await installedFrom(source);
    expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["benchlock"]);
    await run`benchlock init`;
    writeFiles(cwd, { "main.js": example("docs/installing.md", "js", "execute") });
    expect((await run`node main.js`).stdout).toBe("PASS");
    expect((await run`benchlock gate evidence`).stdout).toContain("passes the gate");
  });

  describeWith([NEEDS.docker, "miniwdl"], "with Docker", () => {
    test("a starter fixture passes", async () => {
      const { cwd, run } = await installedFrom(source);
      const [image] = /quay\.io[^"]+/.exec(readText(ROOT, "bundles/bam-qc/1.0.0/samtools.wdl"));
      writeFiles(cwd, { "images.json": { [image]: IMAGES.samtools } });
      const { stdout } =
        await run`benchlock wdl test node_modules/benchlock/fixtures/bam-qc --images images.json --yes --json`;
      expect(JSON.parse(stdout)).toMatchObject({ ok: true, passed: 1 });
    });
  });
});

test("the library's types stand alone, and catch a misspelt field and an unchecked result", async () => {
  const { cwd } = await installedFrom("npm pack");
  writeFiles(cwd, {
    "good.ts": example("docs/installing.md", "js", "execute"),
    "bad.ts":
      'import { verify } from "benchlock";\nawait verify({ folder: "x" });\n(await verify({ dir: "x" })).manifest_digest.length;\n',
  });
  const { stdout } = await execa({
    cwd,
    reject: false,
  })`${join(ROOT, "node_modules/.bin/tsc")} --noEmit --strict --module nodenext good.ts bad.ts`;
  expect(stdout.match(/^\S+\(\d+/gm)).toEqual(["bad.ts(2", "bad.ts(3"]);
});
