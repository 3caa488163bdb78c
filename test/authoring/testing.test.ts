import { join } from "node:path";
import { expect, it } from "vitest";
import { basedOn, MENDER, MISTAKEN, testingWorkshop, VALID } from "../support/authoring.ts";
import { start, succeed } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

async function ready({ run, cwd }, text = VALID) {
  const from = writeFiles(join(cwd, "candidate"), { "main.wdl": text });
  return (await run("mission run", { from, yes: true, repair: ["false"] })).json;
}

describeWith(["miniwdl", "bwrap"], "testing a draft", () => {
  it("goes from broken WDL to a passed fixture on the command line, with two approvals", async () => {
    const { cwd } = await testingWorkshop();
    const withRepair = async (...args) =>
      JSON.parse((await start(["mission", ...args, "--from", "wdl", "--json", "--", ...MENDER], { cwd })).stdout);
    const mission = await withRepair("run", "--approve", (await withRepair("plan")).plan_digest);
    expect(mission).toMatchObject({ ok: true, status: "ready_for_isolated_test", success: false });

    const test = ["draft", "test", "tests", "--mission", mission.mission_id, "--isolation", "bubblewrap"];
    const { plan_digest } = await succeed([...test, "--plan"], { cwd });
    const result = await succeed([...test, "--approve", plan_digest], { cwd });
    expect(result).toMatchObject({
      status: "PASSED",
      os_sandbox_established: true,
      cases: [{ outputs: { lines: 3 }, bundle: null }],
    });
    expect(readJson(result.out, "plan.json").draft).toEqual({ mission_id: mission.mission_id, ...mission.draft });
    expect(await succeed(["verify", result.out], { cwd })).toMatchObject({ status: "VERIFIED", plan_digest });
    expect((await succeed(["mission", "show", mission.mission_id], { cwd })).success).toBe(false);
  });

  it("is off by default, never goes without a sandbox, and needs a ready mission's own approval", async () => {
    const shop = await testingWorkshop({}, { "off.json": { store_root: "store" } });
    const { run, fixtures, from, cwd, store } = shop;
    const { mission_id, plan_digest } = await ready(shop);
    const stopped = (await run("mission run", { from, yes: true, repair: ["false"] })).json.mission_id;
    const test = async (input) =>
      (await run("draft test", { fixtures, mission: mission_id, isolation: "bubblewrap", plan: true, ...input })).codes;
    expect(await test({})).toEqual([]);
    expect(await test({ config: join(cwd, "off.json") })).toEqual(["draft_testing_off"]);
    expect(await test({ isolation: "none" })).toEqual(["draft_test_unsandboxed"]);
    expect(await test({ mission: stopped })).toEqual(["mission_not_ready"]);
    expect(await test({ owner: "other" })).toEqual(["mission_not_found"]);
    expect(await test({ out: join(store, "evidence") })).toEqual(["fixture_overlap"]);
    expect(await test({ plan: false })).toEqual(["usage"]);
    expect(await test({ plan: false, approve: plan_digest })).toEqual(["digest_not_approved"]);
  });

  it("runs the revision that was ready, and not a later one", async () => {
    const shop = await testingWorkshop();
    const { run, fixtures } = shop;
    const wrong = await ready(shop, MISTAKEN);
    const input = { fixtures, mission: wrong.mission_id, isolation: "bubblewrap" };
    const approve = (await run("draft test", { ...input, plan: true })).json.plan_digest;
    await run("draft update", { ...basedOn(wrong.draft), files: { "main.wdl": VALID } });
    expect((await run("draft test", { ...input, approve })).json).toMatchObject({
      ok: false,
      status: "FAILED",
      cases: [{ outputs: { lines: 6 } }],
    });
    const other = (await ready(shop)).mission_id;
    expect((await run("draft test", { ...input, mission: other, approve })).codes).toEqual(["digest_not_approved"]);
  });
});
