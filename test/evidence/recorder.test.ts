import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/commands.ts";
import { engineProxy, NEEDS } from "../support/engines.ts";
import { readJson } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { IMAGE, shellBundle, workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite } from "../support/wdl.ts";

/** A host whose Docker drops the ban on new privileges and hides that from inspection, so that only a probe can tell. */
async function hostWithFaultyEngine() {
  const option = '"SecurityOpt":["no-new-privileges"]';
  const { env } = await engineProxy(
    (_, body) => (String(body).includes(option) ? String(body).replace(option, '"SecurityOpt":[]') : body),
    (reply) => reply.replace('"SecurityOpt":[]', option).replace('"SecurityOpt":null', option),
  );
  return testHost({ env: { ...process.env, ...env } });
}

async function approvedRun(command, host) {
  const site = workspace({ bundle: shellBundle(command) });
  const run = await site.run((await site.plan()).json.plan_digest, { isolation: "docker" }, host);
  return { ...run, record: site.record(), manifest: readJson(run.json.out, "manifest.json") };
}

const FAILED_PROBE = {
  succeeded: false,
  os_sandbox_established: false,
  isolation: null,
  problems: [{ message: expect.stringContaining("no_new_privileges") }],
};

describeWith(["miniwdl", NEEDS.docker], "a failed probe leaves evidence", () => {
  test("of a fixture test", async () => {
    const suite = await fixtureSuite({ one: { wdl: { runtime: `docker: "${IMAGE}"` } } });
    const control = await suite.test({ isolation: "docker" });
    expect(control.json).toMatchObject({ status: "PASSED", os_sandbox_established: true });
    await suite.test({ isolation: "docker", out: suite.out }, await hostWithFaultyEngine());
    expect(readJson(suite.out, "manifest.json")).toMatchObject({ ...FAILED_PROBE, status: "FAILED", cases: [] });
    expect((await call("verify", { dir: suite.out })).codes).toEqual(["run_failed"]);
  });

  test("of an approved run", async () => {
    const { manifest, record, json } = await approvedRun("touch copy", await hostWithFaultyEngine());
    expect(manifest).toMatchObject({ ...FAILED_PROBE, status: "failed", tasks: [] });
    expect((await call("verify", { dir: json.out, expect: record.manifest_digest })).codes).toEqual(["run_failed"]);
  });
});

describeWith(["miniwdl", NEEDS.docker], "an approved run whose sandbox cannot be closed", () => {
  test("keeps its manifest, and its real cause comes first", async () => {
    const control = await approvedRun("exit 3");
    expect(control.codes).toHaveLength(1);
    // Only closing lists the containers, so Docker goes away just then.
    const proxy = await engineProxy(({ url }, body) => {
      if (url.includes("/containers/json")) proxy.cut();
      return body;
    });
    const host = testHost({ env: { ...process.env, ...proxy.env } });
    const { manifest, record, codes, json } = await approvedRun("exit 3", host);
    expect(codes).toEqual([...control.codes, "engine_lost"]);
    expect(manifest).toMatchObject({ status: "failed", tasks: [{ exit_code: 3 }] });
    expect(manifest.problems.map(({ code }) => code)).toEqual(codes);
    expect(record.causes.map(({ code }) => code)).toEqual(codes);
    expect(json.out).toBe(join(json.folder, "evidence"));
  });
});
