import { expect, test } from "vitest";
import { makeBundle } from "../../../src/wdl/bundles/bundle.ts";
import { writeFiles } from "../../support/files.ts";
import { workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

const WDL = `version 1.1
workflow demo {
  input { Array[Map[String, Int]] groups }
  output { String first = keys(groups[0])[0] }
}`;

describeWith(["miniwdl"], "a map's order, which a workflow can see,", () => {
  test("is part of the approval", async () => {
    const bundle = makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", WDL]]);
    const site = workspace({ bundle, inputs: { groups: [{ tumour: 1, normal: 2 }] } });
    const approved = (await site.plan()).json.plan_digest;
    writeFiles(site.cwd, { "inputs.json": { groups: [{ normal: 2, tumour: 1 }] } });
    const { codes, problems } = await site.run(approved);
    expect(codes).toEqual(["digest_not_approved"]);
    expect(JSON.stringify(problems)).toContain("the order of a map");
  }, 60_000);
});
