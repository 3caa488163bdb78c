import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ACT, act, commit, USES } from "../support/act.ts";
import { artifactService } from "../support/artifact-service.ts";
import { succeed } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { example, shell } from "../support/docs.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { NA12878, na12878 } from "../support/na12878.ts";
import { describeWith } from "../support/tools.ts";

const BUBBLEWRAP = ["--isolation", "bubblewrap"];
const found = (table) => table.match(/\tTP\ttruth\t/g);

async function pinnedExample() {
  const cwd = na12878();
  await succeed(["pin", "plan.json", ...BUBBLEWRAP], { cwd });
  return cwd;
}

describeWith([...NA12878, "bwrap"], "FreeBayes and bcftools on NA12878", () => {
  test("each finds the 14 truth variants, and no byte of the evidence can change unseen", async () => {
    const cwd = await pinnedExample();
    const run = await succeed(["execute", "plan.json", "--out", "out", ...BUBBLEWRAP], { cwd });
    expect(run).toMatchObject({ declared_execution_contract_pass: true, os_sandbox_established: true });
    const dir = join(tempFolder(), "moved");
    renameSync(join(cwd, "out"), dir);
    for (const id of ["freebayes", "bcftools"])
      expect(found(readText(dir, `outcomes/${id}.alleles.tsv`))).toHaveLength(14);
    expect((await call("gate", { dir })).json).toMatchObject({ verdict: "PASS", genotypes_compared: true });
    await execa({ cwd: dir })`sha256sum --check --strict SHA256SUMS`;
    expect((await call("verify", { dir, expect: run.manifest_digest })).json.status).toBe("VERIFIED");

    const files = readdirSync(dir, { recursive: true })
      .map((path) => join(dir, path))
      .filter((path) => statSync(path).isFile());
    expect(files.length).toBeGreaterThanOrEqual(15);
    for (const file of files) {
      const bytes = readFileSync(file);
      expect(bytes.includes(cwd), `${file} holds a host path`).toBe(false);
      const changed = bytes.length > 0 ? Buffer.from(bytes) : Buffer.alloc(1);
      changed[changed.length >> 1] ^= 1;
      writeFileSync(file, changed);
      expect((await call("verify", { dir })).exitCode, file).toBe(1);
      writeFileSync(file, bytes);
    }
  });
});

describeWith([...NA12878, "bwrap", ...ACT], "the same plan under act", () => {
  test("one job uploads the evidence, and another verifies it against the first one's digest", async () => {
    const cwd = writeFiles(await pinnedExample(), {
      ".github/workflows/compare.yml": `
on: push
jobs:
  run:
    runs-on: ubuntu-latest
    outputs:
      digest: \${{ steps.run.outputs.manifest-digest }}
      artifact: \${{ steps.run.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v5
      - run: node --version
      - uses: ${USES}/actions/validate@v1
        id: validate
        with: { plan: "*.json" }
      - uses: ${USES}/actions/dry-run@v1
        with: { plan: plan.json, isolation: bubblewrap }
      - uses: ${USES}@v1
        id: run
        with: { plan: plan.json, isolation: bubblewrap, approve: "\${{ steps.validate.outputs.plan-digest }}" }
  check:
    needs: run
    runs-on: ubuntu-latest
    steps:
      - uses: ${USES}/actions/verify@v1
        id: verify
        with: { artifact: "\${{ needs.run.outputs.artifact }}", expect: "\${{ needs.run.outputs.digest }}" }
      - run: echo "second job says \${{ steps.verify.outputs.status }} \${{ needs.run.outputs.digest }}"
`,
    });
    await commit(cwd);
    const service = await artifactService();
    const { exitCode, log } = await act(cwd, { service });
    expect(exitCode, log).toBe(0);
    expect(log).toMatch(/\| v24\./);
    expect(log).toMatch(/\| second job says VERIFIED sha256:[0-9a-f]{64}/);
    expect(found(service.files("benchlock-na12878")["outcomes/freebayes.alleles.tsv"])).toHaveLength(14);
  });
});

describeWith([...NA12878, "bwrap"], "the example as it is published", () => {
  test("has under 25 lines, and passes by the commands of its README", async () => {
    const plan = readText(ROOT, "examples/na12878/plan.json");
    expect(plan.trimEnd().split("\n").length).toBeLessThan(25);
    const cwd = writeFiles(na12878(), { "plan.json": plan });
    const commands = example("examples/na12878/README.md", "sh", "benchlock pin").match(/^benchlock .*/gm);
    await shell(commands.map((line) => line.replace(/(pin|execute) .*/, "$& --isolation bubblewrap")).join("\n"), cwd);
    expect(readJson(cwd, "report/verdict.json").verdict).toBe("PASS");
  });
});
