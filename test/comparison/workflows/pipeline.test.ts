import { cpSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ACT, act, commit } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { benchlock, succeed } from "../../support/cli.ts";
import { example, shell } from "../../support/docs.ts";
import { asOrdinaryUser, IMAGES, NEEDS, ORDINARY_USER, pullSif } from "../../support/engines.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../../support/files.ts";
import { PIPELINE, pipelineExample } from "../../support/pipeline.ts";
import { github, pullRequestEvent } from "../../support/pull-requests.ts";
import { cluster, SLURM } from "../../support/slurm.ts";
import { describeWith } from "../../support/tools.ts";

const SLOW = { timeout: 600_000 };
const EXECUTE = ["execute", "plan.json", "--slot", "wdl=main.wdl", "--out", "evidence"];
const CALLS = ["align", "freebayes-0", "freebayes-1", "freebayes-2", "freebayes-3", "merge", "split"];

/** What the same programs give when they are run by hand, with no scatter. The truth has neither of their deletions. */
const COUNTS = { snv: { tp: 14, fn: 0, fp: 0 }, indel: { tp: 0, fn: 0, fp: 2 } };

const countsOf = ({ rows }) =>
  Object.fromEntries(
    rows
      .filter((row) => row.stratum === "all" && row.type in COUNTS)
      .map(({ type, tp, fn, fp }) => [type, { tp, fn, fp }]),
  );

async function pinnedExample() {
  const cwd = pipelineExample();
  await succeed(["pin", "plan.json"], { cwd });
  return cwd;
}

/** A pull request that edits only the WDL, and loses true variants. */
function filterHarder(cwd) {
  writeFiles(cwd, { "tasks.wdl": readText(cwd, "tasks.wdl").replace("QUAL >= 20", "QUAL >= 300") });
  return commit(cwd);
}

describeWith([...PIPELINE, NEEDS.docker, "git"], "examples/pipeline", () => {
  test("is gated on this machine, as docs/pipelines.md shows", SLOW, async () => {
    const cwd = pipelineExample();
    expect(readJson(cwd, "plan.json").comparators).toEqual([
      JSON.parse(example("docs/pipelines.md", "json", "germline")),
    ]);
    await shell(example("docs/pipelines.md", "sh", "benchlock execute"), cwd);
    expect(countsOf(readJson(cwd, "evidence/scores.json"))).toEqual(COUNTS);
    expect(readJson(cwd, "report/verdict.json").verdict).toBe("PASS");
    const { workflows, callsets } = readJson(cwd, "evidence/external-validation.manifest.json");
    expect(workflows[0].images).toEqual({ "pipeline-tools:1": IMAGES.pipeline });
    expect(callsets[0].tasks).toMatchObject(CALLS.map((call) => ({ call, resolved_image: IMAGES.pipeline })));
  });

  test("is staged and gated as its own README shows", SLOW, async () => {
    const cwd = tempFolder();
    cpSync(join(ROOT, "examples/pipeline"), cwd, { recursive: true });
    const page = (text) => example("examples/pipeline/README.md", "sh", text);
    // Both of these need the network. The test image has the same packages.
    const staging = page("stage.sh")
      .replace(/^sudo apt-get .*/, "")
      .replace(/docker build --tag (\S+) \./, `docker tag ${IMAGES.pipeline} $1; trap 'docker rmi $1' EXIT`);
    await shell(staging + page("benchlock gate"), cwd);
    expect(countsOf(readJson(cwd, "report/verdict.json"))).toEqual(COUNTS);
  });

  test("has its tasks' images locked in the settings, and is refused until then", SLOW, async () => {
    const cwd = await pinnedExample();
    const tasks = readText(cwd, "tasks.wdl").replaceAll("pipeline-tools:1", "benchlock-test/pipeline:latest");
    writeFiles(cwd, { "tasks.wdl": tasks, "benchlock.json": {} });
    expect(new Set((await benchlock(EXECUTE, { cwd })).codes)).toEqual(new Set(["image_not_mapped"]));
    const lock = ["images", "lock", "plan.json", "--local"];
    expect((await benchlock(lock, { cwd })).codes).toEqual(["slot_unset"]);
    await succeed([...lock, "--slot", "wdl=main.wdl"], { cwd });
    expect(readJson(cwd, "benchlock.json").images).toEqual({ "benchlock-test/pipeline:latest": IMAGES.pipeline });
  });

  test("fails a pull request on its WDL's scores, under the base commit's images", SLOW, async () => {
    const cwd = await pinnedExample();
    const base = await commit(cwd);
    writeFiles(cwd, { "benchlock.json": { images: { "pipeline-tools:1": IMAGES.samtools } } });
    await filterHarder(cwd);
    const [step] = parse(example("docs/pipelines.md", "yaml", "slot"));
    const { plan, slot } = step.with;
    for (const [action, inputs] of Object.entries({ benchlock: step.with, "pr-gate": { plans: plan, slot } })) {
      const env = (await github()).pullRequest(base);
      const { codes, log } = await runAction(action, inputs, { cwd, env });
      expect(codes).toEqual(["gate_below_minimum"]);
      expect(log).toContain("settings_from_base");
    }
  });
});

describeWith([...PIPELINE, NEEDS.docker, ...ACT], "examples/pipeline under act", () => {
  test("passes with the same counts, and fails a pull request whose WDL loses variants", SLOW, async () => {
    const cwd = await pinnedExample();
    const base = await commit(cwd);
    const { service, env, finishPush } = await github();
    const workflow = ".github/workflows/pipeline.yml";
    const job = { ...env, GITHUB_REPOSITORY: "lab/pipeline", GITHUB_WORKFLOW_REF: `lab/pipeline/${workflow}@main` };
    const run = (options) => act(cwd, { service, env: job, ...options });
    expect(await run()).toMatchObject({ exitCode: 0 });
    const uploaded = unzipSync(service.artifacts.find(({ name }) => name === "benchlock-pipeline").zip);
    expect(countsOf(JSON.parse(Buffer.from(uploaded["scores.json"]).toString()))).toEqual(COUNTS);
    finishPush(base, { path: workflow });
    await filterHarder(cwd);
    const { exitCode, log } = await run({ event: "pull_request", payload: pullRequestEvent(base) });
    expect(exitCode).toBe(1);
    expect(log).toMatch(/lost since the baseline.*q:12125/s);
    expect(log).not.toContain("plan_changed");
  });
});

describeWith([...PIPELINE, SLURM, NEEDS.apptainer, ORDINARY_USER], "examples/pipeline on Slurm", () => {
  test("has the same counts under Apptainer, as an ordinary user", SLOW, async () => {
    await pullSif(IMAGES.pipeline);
    const cwd = await pinnedExample();
    const { stdout } = await cluster().start([...EXECUTE, "--isolation", "apptainer"], { ...asOrdinaryUser(cwd), cwd });
    const run = JSON.parse(stdout);
    expect(run).toMatchObject({ ok: true, os_sandbox_established: true, isolation: { driver: "apptainer" } });
    expect(countsOf(run)).toEqual(COUNTS);
    expect(run.callsets[0].tasks).toMatchObject(
      CALLS.map((call) => ({ call, node: expect.stringMatching(/^n[12]$/) })),
    );
    expect((await succeed(["gate", join(cwd, "evidence")])).verdict).toBe("PASS");
  });
});
