import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../support/commands.ts";
import { IMAGES, NEEDS } from "../../support/engines.ts";
import { readJson, tempFolder, writeFiles } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureOf } from "../../support/wdl.ts";

const MAIN = `version 1.0
import "../a/say.wdl" as a
import "../b/say.wdl" as b
workflow main {
  call a.say
  output { String word = say.word }
}
`;
const saying = (word) => `version 1.0
task say {
  command <<< echo ${word} >>>
  output { String word = read_string(stdout()) }
}
`;
const WDL = { "flows/main.wdl": MAIN, "a/say.wdl": saying("yes"), "b/say.wdl": saying("no") };

describeWith(["miniwdl", NEEDS.docker], "a suite that ran plain WDL files", () => {
  test("promotes a bundle of that very WDL, when it ran whole and its evidence is intact", async () => {
    const cwd = tempFolder({
      ...WDL,
      "benchlock.json": { default_image: IMAGES.samtools },
      "tests/fixture.json": fixtureOf("words", {
        source: { wdl: "../flows/main.wdl" },
        assertions: [{ kind: "value_equals", output: "word", expected: "yes" }],
        cases: [{ id: "one" }, { id: "two" }],
      }),
    });
    const run = (name, input) => call(name, { config: join(cwd, "benchlock.json"), ...input });
    async function tested(name, selection) {
      const out = join(cwd, name);
      expect((await run("wdl test", { fixtures: [join(cwd, "tests")], yes: true, out, ...selection })).codes).toEqual(
        [],
      );
      return out;
    }
    async function bundled(edits) {
      const copy = tempFolder({ ...WDL, ...edits });
      await run("bundle init", { wdl: join(copy, "flows/main.wdl"), out: join(copy, "bundle") });
      return join(copy, "bundle");
    }
    const promote = async (bundle, evidence) => (await run("bundle promote", { bundle, evidence })).codes;
    const [same, whole] = [await bundled(), await tested("whole")];

    for (const edits of [{ "flows/main.wdl": `${MAIN}# later\n` }, { "a/say.wdl": saying("maybe") }])
      expect(await promote(await bundled(edits), whole)).toEqual(["promotion_unproven"]);
    const swapped = await bundled();
    const imports = { "../a/say.wdl": "b/say.wdl", "../b/say.wdl": "a/say.wdl" };
    writeFiles(swapped, { "bundle.json": { ...readJson(swapped, "bundle.json"), imports } });
    expect(await promote(swapped, whole)).toEqual(["promotion_unproven"]);
    expect(await promote(same, await tested("filtered", { filter: ["one"] }))).toEqual(["promotion_unproven"]);
    expect(await promote(same, await tested("shard", { shard: "1/2" }))).toEqual(["promotion_unproven"]);
    expect(readJson(cwd, "benchlock.json").allowlist).toBeUndefined();

    expect(await promote(same, whole)).toEqual([]);
    expect(readJson(cwd, "benchlock.json").allowlist).toMatchObject([{ images: [IMAGES.samtools] }]);
    appendFileSync(join(whole, "plan.json"), "\n");
    expect(await promote(same, whole)).toEqual(["evidence_changed"]);
  }, 180_000);
});
