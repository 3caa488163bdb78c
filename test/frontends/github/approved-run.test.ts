import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ACT, act, commit } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { artifactService } from "../../support/artifact-service.ts";
import { NEEDS } from "../../support/engines.ts";
import { ROOT, readText, tempFolder, writeFiles } from "../../support/files.ts";
import { STARTER_IMAGES, shellBundle, workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

const WORKFLOW = ".github/workflows/approved-run.yml";
const EXAMPLES = "/usr/share/doc/fastqc/examples";

describeWith(["miniwdl", NEEDS.docker], "the actions of an approved run", () => {
  test("show the approver the plan, and keep a failed task's output out of logs and uploads", async () => {
    const { cwd } = workspace({
      bundle: shellBundle('cat "$data" | tee copy >&2; exit 1'),
      files: { "data/a.txt": "GATTACA" },
    });
    const service = await artifactService();
    const request = { bundle: "demo", inputs: "inputs.json" };
    const plan = await runAction("wdl-plan", request, { cwd });
    for (const part of ["```mermaid", "a.txt", "in place of shell:1", "wall\\_seconds"])
      expect(plan.summary).toContain(part);
    const inputs = { ...request, approve: plan.outputs["plan-digest"], "artifact-name": "evidence" };
    const run = await runAction("wdl-run", inputs, { cwd, env: service.env });
    expect([run.exitCode, run.codes, run.outputs.status]).toEqual([1, ["step_failed"], "failed"]);
    expect(readText(run.outputs.out, "tasks/step/stderr.txt")).toBe("GATTACA");
    const uploaded = await service.files("evidence");
    expect(Object.keys(uploaded)).toContain("manifest.json");
    expect([run.log, run.summary, ...Object.values(uploaded)].join()).not.toContain("GATTACA");
  });
});

describeWith(
  [...ACT, "miniwdl", NEEDS.docker, { "the examples of Debian's fastqc": existsSync(EXAMPLES) }],
  "the example workflow",
  () => {
    test("plans in one workspace, and runs FastQC in another only once it is given that digest", {
      timeout: 300_000,
    }, async () => {
      const cwd = tempFolder();
      cpSync(join(ROOT, "examples/approved-run"), cwd, { recursive: true });
      // Each job gets its own checkout, and so its own copy of the reads and its own runs root.
      writeFiles(cwd, {
        [WORKFLOW]: readText(cwd, WORKFLOW).replace(/^ +(?=- id:)/gm, '$&- run: echo "workspace=$PWD"\n$&'),
        "data/example.fastq": readFileSync(join(EXAMPLES, "example.fastq")),
        "inputs.json": { "fastq_qc.reads": ["data/example.fastq"] },
        "benchlock.json": { input_roots: ["data"], runs_root: "../runs", images: STARTER_IMAGES },
      });
      await commit(cwd);
      const service = await artifactService();
      const dispatch = (inputs) =>
        act(cwd, {
          event: "workflow_dispatch",
          payload: { inputs },
          service,
          args: ["-P", "self-hosted=-self-hosted"],
        });
      const planned = await dispatch({});
      expect([planned.exitCode, service.artifacts], planned.log).toEqual([0, []]);
      const refused = await dispatch({ approve: `sha256:${"0".repeat(64)}` });
      expect([refused.exitCode, service.artifacts], refused.log).toEqual([1, []]);
      const ran = await dispatch({ approve: /plan-digest=(sha256:\w+)/.exec(planned.log)[1] });
      expect(ran.exitCode, ran.log).toBe(0);
      const log = planned.log + ran.log;
      expect(new Set(log.match(/workspace=\/\S+/g)).size).toBe(2);
      expect(log).toContain("The evidence is partial");
      const uploaded = await service.files("evidence");
      expect(Object.keys(uploaded).filter((path) => /^(outputs|tasks)/.test(path))).toEqual([
        "outputs/summaries/summary.txt",
      ]);
      expect(String(uploaded["outputs/summaries/summary.txt"])).toBe(
        readText(EXAMPLES, "example_fastqc_expected_summary.txt"),
      );
    });
  },
);
