import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ACT, act, commit, USES } from "../../support/act.ts";
import { runAction } from "../../support/actions.ts";
import { artifactService } from "../../support/artifact-service.ts";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { ROOT, readJson, readText, tempFolder } from "../../support/files.ts";
import { project } from "../../support/plans.ts";
import { gatedRepository, github, INPUTS } from "../../support/pull-requests.ts";
import { STARTER_IMAGES } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, taskWdl } from "../../support/wdl.ts";

describeWith(["miniwdl", "bwrap"], "the WDL actions", () => {
  test("wdl-check annotates the line at fault", async () => {
    const cwd = tempFolder({ "wdl/a.wdl": "version 1.0\nworkflow w {\n  Int n = nope\n}\n" });
    const { exitCode, annotations } = await runAction("wdl-check", {}, { cwd });
    expect(exitCode).toBe(1);
    expect(annotations).toEqual(["::error title=wdl_invalid,file=wdl/a.wdl,line=3,col=11::Unknown identifier nope"]);
  });

  test("fixture-test fails the step with the task's words, which cannot command the runner", async () => {
    const { root } = await fixtureSuite({ bad: { wdl: { command: "echo '::add-mask::x ##[error]y' >&2; false" } } });
    const inputs = { isolation: "bubblewrap", upload: false };
    const { exitCode, log, outputs, codes } = await runAction("fixture-test", inputs, { cwd: root });
    expect({ exitCode, codes }).toEqual({ exitCode: 1, codes: ["step_failed"] });
    expect(outputs).toMatchObject({ status: "FAILED", passed: "0", failed: "1" });
    expect(log).toContain("add-mask");
    expect(log).not.toMatch(/^\s*::add-mask|##\[error/m);
  });

  test("pr-gate keeps and uploads each part's evidence and reports, and can run only what a pull request changes", async () => {
    const { cwd, propose } = await gatedRepository();
    await fixtureSuite({ one: { wdl: {} }, two: { wdl: {} } }, cwd);
    const base = await commit(cwd);
    await propose({ "tests/two/main.wdl": taskWdl({ command: ":" }) });
    const inputs = { plans: "plan.json", slot: INPUTS.slot, fixtures: "tests", isolation: "bubblewrap" };
    async function gated(more) {
      const hub = await github();
      const { codes, outputs } = await runAction(
        "pr-gate",
        { ...inputs, ...more },
        { cwd, env: hub.pullRequest(base) },
      );
      expect(codes).toEqual([]);
      const cases = readJson(outputs.out, "fixtures/manifest.json").cases.map(({ name }) => name);
      return { ...outputs, cases, uploaded: hub.service.artifacts.map(({ name }) => name.replace(/-\w{12}/, "")) };
    }
    const { out, report, cases, uploaded } = await gated({ "artifact-suffix": "-a" });
    expect(cases).toEqual(["one", "two"]);
    expect(uploaded).toEqual(
      ["fixtures-a", "fixtures-a-report", "test-run-a", "test-run-a-report"].map((it) => `benchlock-${it}`),
    );
    for (const part of ["fixtures", "plans/test-run"])
      expect((await call("verify", { dir: join(out, part) })).ok).toBe(true);
    expect(readJson(report, "plans/test-run/verdict.json").verdict).toBe("PASS");
    expect(readText(report, "fixtures/junit.xml")).toContain('tests="2" failures="0"');
    expect(await gated({ "only-changed": true, upload: false })).toMatchObject({ cases: ["two"], uploaded: [] });
  });
});

describeWith(["miniwdl", NEEDS.docker], "an action that needs no setup", () => {
  const SOURCES = {
    async fixture(image) {
      const { root } = await fixtureSuite({ one: { wdl: { runtime: `docker: "${image}"` } } });
      return [{ fixtures: "tests" }, root];
    },
    plan(image) {
      const executable = { path: "/opt/caller" };
      const { cwd } = project(({ comparators: [{ tool }] }) => Object.assign(tool, { image, executable }));
      return [{ plans: "plan.json", plan: "plan.json" }, cwd];
    },
  };

  test.each([
    ["pr-gate", "fixture", { verdict: "FAIL" }],
    ["pr-gate", "plan", { verdict: "FAIL" }],
    ["benchlock", "plan", { status: "FAILED" }],
  ])("%s asks the registry for a %s's image, and fails when it is not there", async (action, kind, expected) => {
    const asked = [];
    const registry = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(request.url === "/v2/" ? 200 : 404).end();
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void registry.close());
    await once(registry, "listening");
    const digest = `sha256:${"a".repeat(64)}`;
    const [inputs, cwd] = await SOURCES[kind](`127.0.0.1:${registry.address().port}/tool@${digest}`);
    const { codes, outputs } = await runAction(action, { ...inputs, isolation: "docker" }, { cwd });
    expect({ codes, outputs }).toMatchObject({ codes: ["image_pull_failed"], outputs: expected });
    expect(asked).toContain(`/v2/tool/manifests/${digest}`);
  });
});

const WORKFLOW = `
on: push
jobs:
  wdl:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ${USES}/actions/setup@v1
        with:
          images: fixtures
      - uses: ${USES}/actions/fixture-test@v1
        id: test
        with:
          filter: |
            bam-qc*
            *1.2.0
      - run: benchlock verify "$OUT" --expect "$DIGEST"
        env:
          OUT: \${{ steps.test.outputs.out }}
          DIGEST: \${{ steps.test.outputs.manifest-digest }}
`;

describeWith([...ACT, "miniwdl", NEEDS.docker], "the WDL actions under act", () => {
  test("real FastQC and samtools pass the starter fixtures", async () => {
    const cwd = tempFolder({ ".github/workflows/wdl.yml": WORKFLOW, "benchlock.json": { images: STARTER_IMAGES } });
    cpSync(join(ROOT, "fixtures"), join(cwd, "fixtures"), { recursive: true });
    await commit(cwd);
    const { exitCode, log } = await act(cwd, { service: await artifactService() });
    expect(exitCode, log).toBe(0);
    expect(log).toMatch(
      /This machine has 2 images.*2 cases passed.*docker, 17 probes passed.*artifact-id=.*whole and intact/s,
    );
  });

  test("pr-gate needs no setup step", async () => {
    const steps = [
      { uses: "actions/checkout@v5" },
      { uses: `${USES}/actions/pr-gate@v1`, with: { wdl: "tests", fixtures: "tests" } },
      { run: 'command -v benchlock | grep -c "/setup/bin/"' },
    ];
    const workflow = JSON.stringify({ on: "push", jobs: { wdl: { "runs-on": "ubuntu-24.04", steps } } });
    const settings = { default_image: Object.values(STARTER_IMAGES)[0] };
    const cwd = tempFolder({ ".github/workflows/wdl.yml": workflow, "benchlock.json": settings });
    await fixtureSuite({ one: { wdl: {} } }, cwd);
    await commit(cwd);
    const { exitCode, log } = await act(cwd, { service: await artifactService() });
    expect(exitCode, log).toBe(0);
    expect(log).toMatch(/1 WDL source passed.*1 case passed/s);
  });
});
