import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/commands.ts";
import { ROOT, readText, tempFolder } from "../support/files.ts";
import { FILES, script } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const FOLDER = join(ROOT, "examples/callers");

test.each(readdirSync(FOLDER))("%s validates, and every hash in it is plainly a placeholder", async (name) => {
  const { problems, warnings } = await call("validate", { plan: [join(FOLDER, name)] });
  expect([...problems, ...warnings]).toEqual([]);
  for (const hash of readText(FOLDER, name).match(/[0-9a-f]{64}/g)) expect(hash).toMatch(/^0{62}/);
});

describeWith(["bwrap"], "an example's placeholders", () => {
  test("stop a run until pin --update replaces them all", async () => {
    const names = [
      "reference.fa.fai",
      "tumour.bam",
      "tumour.bam.bai",
      "normal.bam",
      "normal.bam.bai",
      "truth.vcf.gz.tbi",
    ];
    const cwd = tempFolder({
      ...FILES,
      ...Object.fromEntries(names.map((name) => [`data/${name}`, name])),
      "data/reference.fa": FILES["data/ref.fa"],
      "data/truth.vcf.gz": FILES["data/truth.vcf"],
      "tools/Lancet2": script(""),
    });
    const plan = join(cwd, "plan.json");
    copyFileSync(join(FOLDER, "lancet2.json"), plan);
    const dryRun = (out) => call("dry-run", { plan, out: join(cwd, out), isolation: "bubblewrap" });
    expect((await dryRun("before")).exitCode).toBe(1);
    expect((await call("pin", { file: plan, update: true, isolation: "bubblewrap" })).problems).toEqual([]);
    expect(readText(plan)).not.toMatch(/0{62}|PLACEHOLDER/);
    expect((await dryRun("after")).problems).toEqual([]);
  });
});
