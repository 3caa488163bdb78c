import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/commands.ts";
import { ROOT, readText, tempFolder } from "../support/files.ts";
import { FILES, SEQUENCE, script } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const FOLDER = join(ROOT, "examples/callers");

test.each(readdirSync(FOLDER))("%s validates, and every hash in it is plainly a placeholder", async (name) => {
  const { problems, warnings } = await call("validate", { plan: [join(FOLDER, name)] });
  expect([...problems, ...warnings]).toEqual([]);
  for (const hash of readText(FOLDER, name).match(/[0-9a-f]{64}/g)) expect(hash).toMatch(/^0{62}/);
});

/** Two somatic calls and a germline one, which Lancet2's scoring script leaves in with no filter. */
const SCORED = `##fileformat=VCFv4.2
##contig=<ID=chr1,length=300>
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tNORMAL\tTUMOUR
${[60, 80, 100].map((at) => `chr1\t${at}\t.\t${SEQUENCE[at - 1]}\t${SEQUENCE[at - 1] === "A" ? "G" : "A"}\t9\t${at < 100 ? "PASS\t.\tGT\t0/0" : ".\t.\tGT\t0/1"}\t0/1\n`).join("")}`;

describeWith(["bwrap", "bcftools"], "the plan for Lancet2", () => {
  test("stops a run until pin --update replaces its placeholders, and then scores only the somatic calls", async () => {
    const names = ["tumour.bam", "tumour.bam.bai", "normal.bam", "normal.bam.bai", "truth.vcf.gz.tbi"];
    const cwd = tempFolder({
      ...FILES,
      ...Object.fromEntries(names.map((name) => [`data/${name}`, name])),
      "data/reference.fa": FILES["data/ref.fa"],
      "data/truth.vcf.gz": FILES["data/truth.vcf"],
      "data/reference.fa.fai": "chr1\t300\t6\t300\t301\n",
      "tools/Lancet2": script(""),
      "tools/pyenv/bin/python3": script('cat "$3"'),
      "tools/score_variants.py": "",
      "tools/somatic_ebm.lancet_6ef7ba445a.v1.pkl": SCORED,
    });
    const plan = join(cwd, "plan.json");
    copyFileSync(join(FOLDER, "lancet2.json"), plan);
    const dryRun = (out) => call("dry-run", { plan, out: join(cwd, out), isolation: "bubblewrap" });
    expect((await dryRun("before")).exitCode).toBe(1);
    expect((await call("pin", { file: plan, update: true, isolation: "bubblewrap" })).problems).toEqual([]);
    expect(readText(plan)).not.toMatch(/0{62}|PLACEHOLDER/);
    expect((await dryRun("after")).problems).toEqual([]);
    const out = join(cwd, "run");
    expect((await call("execute", { plan, out, isolation: "bubblewrap" })).problems).toEqual([]);
    const { rows } = (await call("gate", { dir: out })).json;
    expect(rows).toContainEqual(expect.objectContaining({ type: "snv", stratum: "all", tp: 2, fp: 0 }));
  });
});
