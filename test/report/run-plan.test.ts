import { expect, test } from "vitest";
import { planBlocks } from "../../src/report/run-plan.ts";
import { ROOT, readJson } from "../support/files.ts";

test("an approver sees every input that is not only files, an empty list too", () => {
  const files = [{ input: "reads", root: 0, path: "a.bam", staged: "0/a.bam", size: 1, sha256: "0" }];
  const inputs = { reads: [["0/a.bam"]], known_sites: [], paired: ["0/a.bam", null], depth: 0 };
  const blocks = planBlocks({ ...readJson(ROOT, "test/stored/v2/wdl-run/plan.json"), files, inputs });
  expect(blocks.find(({ title }) => title === "Other inputs").rows).toEqual([
    ["known_sites", "[]"],
    ["paired", '["0/a.bam",null]'],
    ["depth", "0"],
  ]);
});
