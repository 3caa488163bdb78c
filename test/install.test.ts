import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { commit } from "./support/act.ts";
import { VALID } from "./support/authoring.ts";
import { example } from "./support/docs.ts";
import { IMAGES, NEEDS } from "./support/engines.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "./support/files.ts";
import { describeWith } from "./support/tools.ts";
import { fixtureOf } from "./support/wdl.ts";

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

  test("compare scores one's own files, and fails a threshold that they miss", async () => {
    const { cwd, run } = await installedFrom(source);
    const vcf = (...records) =>
      ["##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT S", ...records, ""]
        .join("\n")
        .replaceAll(" ", "\t");
    const [found, missed] = ["chr1 5 . A G . PASS . GT 0/1", "chr1 18 . C T . PASS . GT 1/1"];
    writeFiles(cwd, {
      "ref.fa": `>chr1\n${"ACGT".repeat(10)}\n`,
      "regions.bed": "chr1\t0\t40\n",
      "truth.vcf": vcf(found, missed),
      "calls.vcf": vcf(found),
    });
    const files = "--reference ref.fa --truth truth.vcf --regions regions.bed --query mine=calls.vcf".split(" ");
    const compare = (least) =>
      run({ reject: false })`benchlock compare ${files} --min snv:recall=${least} --out out-${least} --json`;
    const [passed, failed] = [await compare(0.5), await compare(0.9)];
    expect([passed.exitCode, failed.exitCode]).toEqual([0, 1]);
    expect(JSON.parse(passed.stdout).rows).toContainEqual(
      expect.objectContaining({ type: "snv", stratum: "all", tp: 1, fn: 1, fp: 0 }),
    );
    expect(readText(cwd, "out-0.9/report/report.html")).toContain("fails the gate");
  });

  describeWith(["miniwdl", "bwrap"], "with miniwdl", () => {
    test("a WDL suite is pinned, and each of its cases is judged", async () => {
      const { cwd, run } = await installedFrom(source);
      const counting = (id, expected) => ({ id, assertions: [{ kind: "value_equals", output: "lines", expected }] });
      writeFiles(cwd, {
        "tests/main.wdl": VALID,
        "tests/three.txt": "a\nb\nc\n",
        "tests/lines.fixture.json": fixtureOf("lines", {
          inputs: { text: { $fixture: "three.txt" } },
          cases: [counting("right", 3), counting("wrong", 4)],
        }),
      });
      await run`benchlock pin tests`;
      const { stdout, exitCode } = await run({
        reject: false,
      })`benchlock wdl test tests --isolation bubblewrap --yes --json`;
      expect([exitCode, JSON.parse(stdout)]).toMatchObject([
        1,
        { os_sandbox_established: true, cases: [{ status: "passed" }, { status: "failed" }] },
      ]);
    });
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
