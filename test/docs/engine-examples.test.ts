import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit } from "../support/act.ts";
import { example, shell } from "../support/docs.ts";
import { IMAGES, NEEDS } from "../support/engines.ts";
import { ROOT, readJson, tempFolder, writeFiles } from "../support/files.ts";
import { NA12878, na12878 } from "../support/na12878.ts";
import { STARTER_IMAGES } from "../support/runs.ts";
import { ownCluster, SLURM } from "../support/slurm.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureOf, taskWdl } from "../support/wdl.ts";

const SLOW = { timeout: 300_000 };
const TAG = "benchlock-test/callers:latest";
const MANIFEST = "evidence/external-validation.manifest.json";

/** `examples/na12878`, with its callers in an image. */
function inImage(image) {
  const cwd = na12878();
  const plan = readJson(cwd, "plan.json");
  for (const { tool } of plan.comparators) tool.image = image;
  return writeFiles(cwd, { "plan.json": plan });
}

/** The tests have no registry, so a tag is locked to the image on this machine. */
const withoutRegistry = (text) => text.replace(/^benchlock images lock \S+(?! --local) /gm, "$&--local ");

/** The examples keep their data under `/data`, and a test keeps it under its own folder. */
const under = (cwd, text) => text.replaceAll('"/data/', `"${cwd}/data/`);

describeWith([...NA12878, NEEDS.docker], "docs/callers.md", () => {
  test("a plan that names a tag is locked, pinned and run", SLOW, async () => {
    const cwd = inImage(TAG);
    await shell(withoutRegistry(example("docs/callers.md", "sh", "images lock")), cwd);
    expect(readJson(cwd, MANIFEST).succeeded).toBe(true);
    expect(readJson(cwd, "plan.json").comparators[0].tool.image).toBe(IMAGES.callers);
  });
});

describeWith([...NA12878, NEEDS.docker, "miniwdl"], "docs/isolation.md", () => {
  test("the images of a plan and of fixtures are locked", SLOW, async () => {
    const cwd = writeFiles(inImage(TAG), {
      "tests/one/main.wdl": taskWdl({ runtime: `docker: "${TAG}"`, outputs: "Int n = 1" }),
      "tests/one/fixture.json": fixtureOf("one"),
    });
    await shell(withoutRegistry(example("docs/isolation.md", "sh", "images lock")), cwd);
    expect(readJson(cwd, "plan.json").comparators[0].tool.image).toBe(IMAGES.callers);
    expect(readJson(cwd, "benchlock.json").images).toEqual({ [TAG]: IMAGES.callers });
  });
});

describeWith([...NA12878, SLURM, NEEDS.apptainer], "docs/clusters.md", () => {
  test("a plan runs in the partition and account that the settings name", SLOW, async () => {
    const slurm = ownCluster("PartitionName=genomics Nodes=n1,n2 State=UP");
    const cwd = writeFiles(inImage(IMAGES.callers), { "benchlock.json": example("docs/clusters.md", "json", "slurm") });
    const { PATH, SLURM_CONF } = slurm.host().env;
    const commands = example("docs/clusters.md", "sh", "doctor").replace(/^cd .*/, "benchlock pin plan.json");
    await shell(commands, cwd, { PATH, SLURM_CONF });
    expect(readJson(cwd, MANIFEST).callsets[0].steps[0].node).toMatch(/^n[12]$/);
    expect(new Set(await slurm.jobs("COMPLETED", "%P %a"))).toEqual(new Set(["genomics lab"]));
  });
});

describeWith(["git", "miniwdl", NEEDS.docker], "approved runs", () => {
  const settings = (cwd) => ({
    ...JSON.parse(under(cwd, example("docs/approved-runs.md", "json", "input_roots"))),
    images: STARTER_IMAGES,
  });
  const approving = (bundle) =>
    `"$(benchlock wdl plan ${bundle} --inputs inputs.json | grep -o 'sha256:\\w*' | tail -1)"`;

  test("docs/approved-runs.md plans FastQC, and runs the digest that the plan ends with", SLOW, async () => {
    const cwd = tempFolder();
    await shell("mkdir -p data/reads; printf '@r\\nACGT\\n+\\nIIII\\n' | gzip > data/reads/a.fastq.gz", cwd);
    writeFiles(cwd, { "benchlock.json": settings(cwd) });
    const commands = under(cwd, example("docs/approved-runs.md", "sh", "runs list"));
    const { stdout } = await shell(`${commands.replace("sha256:…", approving("fastq-qc@1.2.0")).trim()} --json`, cwd);
    expect(JSON.parse(stdout.split("\n").at(-1)).runs).toMatchObject([{ status: "succeeded" }]);
  });

  test("examples/approved-run allows bam-qc, which then runs", SLOW, async () => {
    const page = (language, text) => example("examples/approved-run/README.md", language, text);
    const cwd = tempFolder({ "data/reads/sample.bam": readFileSync(join(ROOT, "fixtures/bam-qc/pairs.bam")) });
    cpSync(join(ROOT, "fixtures/bam-qc/pairs.bam.bai"), join(cwd, "data/reads/sample.bam.bai"));
    cpSync(join(ROOT, "fixtures/bam-qc"), join(cwd, "fixtures/bam-qc"), { recursive: true });
    writeFiles(cwd, { "benchlock.json": settings(cwd), "inputs.json": under(cwd, page("json", "bam_qc.bam")) });
    await commit(cwd);
    await shell(page("sh", "bundle promote"), cwd);
    const [shown] = JSON.parse(`{${page("json", "allowlist")}}`).allowlist;
    expect(Object.keys(readJson(cwd, "benchlock.json").allowlist[0])).toEqual(Object.keys(shown));
    await shell(`benchlock wdl run ${shown.bundle} --inputs inputs.json --approve ${approving(shown.bundle)}`, cwd);
    expect((await shell("cat data/benchlock-runs/*/evidence/outputs/flagstat/*", cwd)).stdout).toContain("in total");
  });
});
