import { join } from "node:path";
import { expect, test } from "vitest";
import { makeBundle } from "../../src/wdl/bundles/bundle.ts";
import { call } from "../support/commands.ts";
import { NEEDS } from "../support/engines.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureOf } from "../support/wdl.ts";

const WDL = `version 1.1
workflow demo {
  input { Array[Map[String, File]] groups }
  output { String order = sep(",", keys(groups[0]))  Map[String, Int] made = {"chrX": 1, "10": 2, "2": 3} }
}`;

/** As text, since an object of this language would sort the keys. */
const groups = (keys, file) => `{"groups": [{${keys.map((key) => `"${key}": ${JSON.stringify(file)}`)}}]}`;
const [WRITTEN, OTHER] = [
  ["chrX", "10", "2"],
  ["chrX", "2", "10"],
];

describeWith(["miniwdl", "bwrap"], "a fixture's map", () => {
  test("keeps its order through pin, --update and the run, and in the plan's digest", async () => {
    const fixture = (keys) =>
      JSON.stringify(fixtureOf("a", { inputs: 0 })).replace(
        '"inputs":0',
        `"inputs":${groups(keys, { $fixture: "f" })}`,
      );
    const folder = tempFolder({ "main.wdl": WDL, f: "", "fixture.json": fixture(OTHER) });
    const run = (input) => call("wdl test", { fixtures: [folder], isolation: "bubblewrap", ...input });
    const planned = async () => (await call("pin", { file: folder })) && (await run({ plan: true })).json.plan_digest;
    const other = await planned();
    writeFiles(folder, { "fixture.json": fixture(WRITTEN) });
    expect(await planned()).not.toBe(other);
    await run({ yes: true, update: true });
    expect(readText(folder, "fixture.json")).toMatch(/"expected": "chrX,10,2".*\{"chrX": 1, "10": 2, "2": 3\}/s);
    expect((await run({ yes: true })).json.status).toBe("PASSED");
  }, 60_000);
});

describeWith(["miniwdl", NEEDS.docker], "an approved run's map", () => {
  test("is approved in its order, and reaches the workflow and the result in it", async () => {
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", WDL]]);
    const site = workspace({ bundle, inputs: groups(WRITTEN, "data/a.txt") });
    const disclose = ["order", "made"];
    const { plan, plan_digest } = (await site.plan({ disclose })).json;
    expect(plan.inputs.groups).toEqual([WRITTEN.map((key) => [key, "0/a.txt"])]);
    const { out } = (await site.run(plan_digest, { disclose })).json;
    const { result } = (await site.runs("show", { run: site.ids()[0] })).json;
    expect(JSON.stringify(result.values)).toContain('{"chrX":1,"10":2,"2":3}');
    expect(result.values.order).toBe("chrX,10,2");
    expect(readText(join(out, "outputs.json"))).toContain('{"chrX": 1, "10": 2, "2": 3}');
    writeFiles(site.cwd, { "inputs.json": groups(OTHER, "data/a.txt") });
    const { codes, problems } = await site.run(plan_digest, { disclose });
    expect(codes).toEqual(["digest_not_approved"]);
    expect(JSON.stringify(problems)).toContain("the input groups");
  }, 90_000);
});
