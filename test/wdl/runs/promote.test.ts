import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { readEvidence } from "../../../src/evidence/verify.ts";
import { readBundle } from "../../../src/wdl/bundles/folder.ts";
import { earnedEntry } from "../../../src/wdl/runs/promote.ts";
import { call } from "../../support/commands.ts";
import { IMAGES, NEEDS } from "../../support/engines.ts";
import { ROOT, readJson, readText } from "../../support/files.ts";
import { codesFrom, testHost } from "../../support/host.ts";
import { EXAMPLES, NA12878 } from "../../support/na12878.ts";
import { workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

describeWith(["miniwdl", "samtools", NEEDS.docker, ...NA12878], "bam-qc", () => {
  test("is promoted only on its own passing tests, and then matches samtools on NA12878", async () => {
    const reads = join(EXAMPLES, "NA12878.chr22.tiny.bam");
    const site = workspace({
      files: { "data/NA12878.bam": readFileSync(reads), "data/NA12878.bam.bai": readFileSync(`${reads}.bai`) },
      inputs: { "bam_qc.bam": "data/NA12878.bam", "bam_qc.bai": "data/NA12878.bam.bai" },
    });
    const [bundle, config, evidence] = ["bam-qc@1.0.0", join(site.cwd, "benchlock.json"), join(site.cwd, "tested")];
    const promote = (input) => call("bundle promote", { bundle, evidence, config, ...input });
    const tested = await call("wdl test", {
      fixtures: [join(ROOT, "fixtures/bam-qc")],
      yes: true,
      out: evidence,
      config,
    });
    expect(tested.problems).toEqual([]);
    expect((await site.plan({ bundle })).codes).toEqual(["bundle_not_allowlisted"]);

    const before = readJson(config);
    expect((await promote({ bundle: "fastq-qc@1.0.0" })).codes).toEqual(["promotion_unproven"]);
    expect((await promote({ expect: tested.json.plan_digest })).codes).toEqual(["manifest_unexpected"]);
    site.configure({ allowlist: [{ bundle, digest: tested.json.plan_digest, images: [] }] });
    expect((await promote()).codes).toEqual(["promotion_conflict"]);
    site.configure();
    await expectWeakerEvidenceRefused(readEvidence(evidence));

    const { entry } = (await promote()).json;
    expect(entry).toMatchObject({ bundle, images: [IMAGES.samtools], evidence: tested.json.manifest_digest });
    await promote();
    expect(readJson(config)).toEqual({ ...before, allowlist: [...before.allowlist, entry] });

    const { json } = await site.run((await site.plan({ bundle })).json.plan_digest, { bundle });
    for (const command of ["flagstat", "idxstats"]) {
      const { stdout } = await execa("samtools", [command, reads], { stripFinalNewline: false });
      expect(readText(json.out, `outputs/${command}/${command}.txt`)).toBe(stdout);
    }
    const total = Number((await execa`samtools view -c ${reads}`).stdout);
    expect(json.result.summaries[0].counts[0]).toEqual({ name: "in total", qc_passed: total, qc_failed: 0 });

    expect((await promote({ evidence: json.out })).codes).toEqual(["promotion_unproven"]);
    appendFileSync(join(evidence, "plan.json"), "\n");
    expect((await promote()).codes).toEqual(["evidence_changed"]);
  }, 120_000);
});

async function expectWeakerEvidenceRefused(evidence) {
  const bundle = readBundle(join(ROOT, "bundles/bam-qc/1.0.0"));
  const [only] = evidence.manifest.cases;
  const codesWith = (fields) =>
    codesFrom(() => earnedEntry(testHost(), bundle, { ...evidence, manifest: { ...evidence.manifest, ...fields } }));
  const weakerCases = [
    { assertions: [] },
    { expects_failure: true },
    { unnamed_indexes: ["pairs.bam.bai"] },
    { target: { kind: "task", name: "describe" } },
    { bundle: { name: bundle.name, digest: evidence.digest }, tree_digest: evidence.digest },
    { bundle: null, tree_digest: undefined },
    { tasks: [{ ...only.tasks[0], resolved_image: null }] },
  ].map((fields) => ({ cases: [{ ...only, ...fields }] }));
  expect(await codesWith({})).toEqual([]);
  for (const fields of [{ status: "UPDATED" }, { os_sandbox_established: false }, ...weakerCases])
    expect(await codesWith(fields)).toEqual(["promotion_unproven"]);
}
