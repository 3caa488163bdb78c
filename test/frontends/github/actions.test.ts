import { existsSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { runAction } from "../../support/actions.ts";
import { artifactService } from "../../support/artifact-service.ts";
import { readText, tempFolder, writeFiles } from "../../support/files.ts";
import { project, script } from "../../support/plans.ts";

const EXECUTE = { plan: "plan.json", isolation: "none" };
const makePublic = (plan) => Object.assign(plan, { data: "public" });

describe("validate", () => {
  test("succeeds with a status and a digest, for the plans that a pattern matches", async () => {
    const { exitCode, outputs, summary } = await runAction("validate", { plan: "*.json" }, project());
    expect(exitCode).toBe(0);
    expect(outputs).toMatchObject({
      status: "PROTOCOL_VALID_NOT_EXECUTED",
      "plan-digest": expect.stringMatching(/^sha256:/),
    });
    expect(summary).toContain("## ✅ 1 plan is valid");
  });

  test("annotates each problem at its file, line and column, and logs those past the runner's ten", async () => {
    const { cwd, plan } = project((it) =>
      it.comparators[0].argv.push(...Array.from({ length: 12 }, (_, n) => `a;${n}`)),
    );
    const { exitCode, annotations, log, outputs } = await runAction("validate", { plan }, { cwd });
    const line =
      readText(plan)
        .split("\n")
        .findIndex((text) => text.includes("a;0")) + 1;
    expect([exitCode, annotations.length, outputs.status]).toEqual([2, 10, "PROTOCOL_FAILED"]);
    expect(annotations[0]).toContain(`::error title=argv_shell_like,file=plan.json,line=${line},col=9::`);
    expect(log).toContain("a;11");
  });

  test.each([
    [{}, "usage"],
    [{ plan: "plans/*.json" }, "pattern_unmatched"],
    [{ plan: "absent.json" }, "file_missing"],
  ])("fails on the inputs %j", async (inputs, code) => {
    expect(await runAction("validate", inputs, project())).toMatchObject({ exitCode: 2, codes: [code] });
  });
});

test("dry-run succeeds and sets its status, with no artifact service", async () => {
  const { exitCode, outputs } = await runAction("dry-run", EXECUTE, project());
  expect([exitCode, outputs.status]).toEqual([0, "DRY_RUN_VERIFIED_NOT_EXECUTED"]);
});

describe("execute, then verify in another job", () => {
  async function executed(edit, body = 'echo "chr1 60 PATIENT"; cat "$1" > "$2"') {
    const service = await artifactService();
    const { cwd } = project(edit, { "tools/caller": script(body) });
    const run = await runAction("execute", EXECUTE, { cwd, env: service.env });
    const verify = (inputs) =>
      runAction(
        "verify",
        { artifact: "benchlock-test-run", expect: run.outputs["manifest-digest"], ...inputs },
        { cwd: tempFolder(), env: service.env },
      );
    return { service, run, verify, cwd };
  }

  test("public evidence travels whole, with names that the artifact service would refuse", async () => {
    const callset = 'calls:2/chr1:1-300 <100%3A> "é".vcf';
    const { run, verify } = await executed((plan) =>
      Object.assign(makePublic(plan).comparators[0].outputs, { callset }),
    );
    expect(run).toMatchObject({ exitCode: 0, outputs: { "artifact-id": "1" } });
    const { outputs } = await verify();
    expect(outputs.status).toBe("VERIFIED");
    expect(existsSync(join(outputs.dir, callset))).toBe(true);
  });

  test("patient data is neither uploaded nor shown, and the copy verifies only as partial", async () => {
    const { service, run, verify } = await executed();
    expect(Object.keys(service.files("benchlock-test-run")).sort()).toEqual([
      "SHA256SUMS",
      "WITHHELD",
      "external-validation.manifest.json",
      "plan.json",
    ]);
    expect(run.log + run.summary).not.toContain("PATIENT");
    expect(readText(run.outputs.out, "logs/callers/copy.1.log")).toContain("PATIENT");
    expect(await verify()).toMatchObject({ exitCode: 0, outputs: { status: "PARTIAL" } });
    expect((await verify({ whole: true })).codes).toEqual(["evidence_partial"]);
  });

  test.each(['echo "chr1 60 PATIENT"; exit 1', 'cat "$1" > "$2"; touch "$2.PATIENT"'])(
    "a failure shows a tool's words only for public data: %s",
    async (body) => {
      const everything = ({ service, run }) =>
        JSON.stringify([run.log, run.summary, service.files("benchlock-test-run")]);
      const restricted = await executed(() => {}, body);
      expect(restricted.run).toMatchObject({ exitCode: 1, outputs: { status: "DECLARED_EXECUTION_CONTRACT_FAILED" } });
      expect(everything(restricted)).not.toContain("PATIENT");
      expect((await restricted.verify()).codes).toEqual(["run_failed"]);
      expect((await executed(makePublic, body)).run.summary).toContain("PATIENT");
    },
  );

  test("a tool cannot issue a workflow command, and inherits no token or input", async () => {
    const body = `printf '::set-output name=status::PWNED\\n  ::add-mask::x\\r::error::y ##[error]z\\n:'; sleep 0.1; printf ':warning::w #' >&2; sleep 0.1; echo '#[error]v'; env; exit 1`;
    const { run } = await executed(makePublic, body);
    const [, marker, relayed, after] = /^::stop-commands::(\S+)$(.*)^::\1::$(.*)/ms.exec(run.log);
    expect(marker).toHaveLength(36);
    expect(relayed).toContain("PWNED");
    expect(after.split(/[\r\n]/).filter((line) => /^\s*::(?!debug::|add-mask::stand-in)|##\[/.test(line))).toEqual([
      expect.stringMatching(/^::error title=step_failed/),
    ]);
    expect(run.log).not.toMatch(/##\[|ACTIONS_|INPUT_|GITHUB_/);
  });

  test("an artifact that was altered in storage is refused", async () => {
    const { service, verify } = await executed(makePublic);
    const [artifact] = service.artifacts;
    artifact.zip = Buffer.from(zipSync({ ...unzipSync(artifact.zip), "calls/copy.vcf": Buffer.from("better") }));
    expect((await verify()).codes).toEqual(["artifact_corrupt"]);
    expect((await verify({ artifact: "other" })).codes).toEqual(["artifact_download_failed"]);
  });

  test("a second upload of one name fails the step, and a stale folder is never uploaded", async () => {
    const { service, cwd, run } = await executed();
    const again = (inputs) => runAction("execute", { ...EXECUTE, ...inputs }, { cwd, env: service.env });
    expect((await again({})).codes).toEqual(["artifact_upload_failed"]);
    expect((await again({ out: run.outputs.out, "artifact-name": "stale" })).codes).toEqual(["output_not_empty"]);
    expect(service.artifacts).toHaveLength(1);
  });

  test("a folder serves in place of an artifact", async () => {
    const { cwd } = project();
    await runAction("execute", { ...EXECUTE, out: "evidence", upload: false }, { cwd });
    expect((await runAction("verify", { dir: "evidence" }, { cwd })).outputs.status).toBe("VERIFIED");
    writeFiles(cwd, { "evidence/calls/copy.vcf": "" });
    expect(await runAction("verify", { dir: "evidence" }, { cwd })).toMatchObject({
      exitCode: 1,
      outputs: { status: "FAILED" },
    });
  });
});

test("a digest or key that came out empty does not switch its check off", async () => {
  const { cwd } = project();
  const execute = (approve) => runAction("execute", { ...EXECUTE, upload: false, approve }, { cwd });
  expect(await execute("")).toMatchObject({ exitCode: 2, codes: ["usage"] });
  const dir = (await execute("none")).outputs.out;
  const verify = (value) => runAction("verify", { dir, expect: value, key: value }, { cwd });
  expect((await verify("")).codes).toEqual(["usage", "usage"]);
  expect((await verify("none")).outputs.status).toBe("VERIFIED");
});
