import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { basedOn, MISTAKEN, repairer, testingWorkshop, VALID } from "../support/authoring.ts";
import { call } from "../support/commands.ts";
import { IMAGES, NEEDS } from "../support/engines.ts";
import { readJson, readText, writeFiles } from "../support/files.ts";
import { approved, connect, MISSION } from "../support/mcp.ts";
import { describeWith } from "../support/tools.ts";

const IMAGE = `sha256:${"1".repeat(64)}`;
const inImage = (image) => VALID.replace("  command <<<", `  runtime { docker: "${image}" }\n  command <<<`);

/** A mission with tests, whose draft has been created and validated. `test` gives the codes of its next test. */
async function started(text, terms = {}, settings = {}) {
  const shop = await testingWorkshop(settings);
  const { run, fixtures } = shop;
  const isolation = terms.isolation ?? "bubblewrap";
  const asked = { fixtures, isolation, max_tests: 20, max_failures: 20, max_repeats: 20, max_actions: 50, ...terms };
  const approve = (await run("mission plan", asked)).json.plan_digest;
  const { mission_id: mission } = (await run("mission start", { ...asked, approve })).json;
  let draft = (await run("draft create", { mission, files: { "main.wdl": text } })).json;
  const validate = () => run("draft validate", { mission, draft_id: draft.draft_id });
  async function update(next) {
    draft = (await run("draft update", { mission, ...basedOn(draft), files: { "main.wdl": next } })).json;
  }
  await validate();
  const test = async (input) => (await run("draft test", { mission, fixtures, isolation, ...input })).codes;
  const show = async () => (await run("mission show", { mission })).json;
  return { ...shop, mission, asked, approve, validate, update, test, show };
}

describeWith(["miniwdl", NEEDS.docker], "an agent's loop, over MCP", () => {
  it("costs one approval and one fixture, from a logic bug to the allowlist", async () => {
    const shop = await testingWorkshop({ default_image: IMAGES.samtools });
    const agent = await connect(shop.cwd, { isolation: "docker" });
    const fixtures = ["tests"];
    const { mission_id: mission, plan_digest } = await approved(agent, shop, MISSION, { fixtures, max_tests: 3 });
    expect((await shop.run("approve", { digest: plan_digest, show: true })).json.request).toMatch(
      new RegExp(`3 tests.*1800 s.*three-lines.*${IMAGES.samtools}.*docker`, "s"),
    );
    async function round(draft) {
      await agent.tool("draft_validate", { mission, draft_id: draft.draft_id });
      return agent.tool("mission_test", { mission, fixtures });
    }
    const first = await agent.tool("draft_create", { mission, files: { "main.wdl": MISTAKEN } });
    const failed = await round(first);
    expect(failed).toMatchObject({
      ok: false,
      cases: [{ outputs: { lines: 6 } }],
      mission: { status: "active", success: false, remaining: { tests: 2 } },
    });
    const passed = await round(
      await agent.tool("draft_update", { mission, ...basedOn(first), files: { "main.wdl": VALID } }),
    );
    expect(passed).toMatchObject({ ok: true, status: "PASSED", mission: { status: "passed_tests", success: true } });
    expect((await agent.tool("mission_test", { mission, fixtures })).codes).toEqual(["mission_ended"]);
    const [owner] = readdirSync(join(shop.store, "owners"));
    expect(readdirSync(join(shop.store, "owners", owner, "grants"))).toEqual([plan_digest.slice("sha256:".length)]);
    expect(readJson(shop.config).allowlist).toBeUndefined();

    async function promote(revision, evidence) {
      const bundle = join(shop.cwd, `bundle-${revision}`);
      await shop.run("draft export", { draft_id: first.draft_id, revision, out: bundle });
      return shop.run("bundle promote", { bundle, evidence });
    }
    expect((await promote(1, failed.out)).codes).toEqual(["run_failed"]);
    expect((await promote(1, passed.out)).codes).toEqual(["promotion_unproven"]);
    const { evidence } = (await shop.run("mission show", { mission })).json;
    expect((await promote(2, evidence.out)).json.entry).toMatchObject({
      images: [IMAGES.samtools],
      evidence: passed.manifest_digest,
    });
  }, 120_000);

  it("refuses an image that the mission's plan does not list", async () => {
    const terms = { isolation: "docker", allow_image: [IMAGES.samtools] };
    const { test, update, validate, cwd } = await started(inImage(IMAGES.callers), terms);
    expect(await test()).toEqual(["mission_terms_changed"]);
    await update(inImage(IMAGES.samtools));
    await validate();
    writeFiles(cwd, { "remapped.json": { [IMAGES.samtools]: IMAGES.callers } });
    expect(await test({ images: join(cwd, "remapped.json") })).toEqual(["mission_terms_changed"]);
    expect(await test()).toEqual([]);
  }, 120_000);
});

describeWith(["miniwdl", "bwrap"], "a mission that tests", () => {
  it("refuses other fixtures, data, settings and sandboxes, and passes once they are as approved", async () => {
    const { cwd, config, test, show } = await started(VALID);
    const [fixture, data] = ["tests/lines/fixture.json", "tests/lines/three.txt"];
    const kept = Object.fromEntries([fixture, data, "benchlock.json"].map((path) => [path, readText(cwd, path)]));
    const settings = (more) => ({ "benchlock.json": { ...JSON.parse(kept["benchlock.json"]), ...more } });
    for (const files of [
      { [fixture]: { ...readJson(cwd, fixture), assertions: [] } },
      settings({ budgets: { task_seconds: 5 } }),
      settings({ default_image: IMAGE }),
      settings({ files: { "gs://a/b": { path: config, sha256: "1".repeat(64) } } }),
    ]) {
      writeFiles(cwd, files);
      expect(await test()).toEqual(["mission_terms_changed"]);
      writeFiles(cwd, kept);
    }
    writeFiles(cwd, { [data]: "x\ny\nz\n" });
    expect(await test()).toEqual(["fixture_file_changed"]);
    await call("pin", { file: join(cwd, fixture), update: true });
    expect(await test()).toEqual(["mission_terms_changed"]);
    writeFiles(cwd, kept);
    for (const sandbox of [{ isolation: "auto" }, { profile: "strict" }, { executor: "slurm" }])
      expect(await test(sandbox)).toEqual(["mission_terms_changed"]);
    expect(await test({ isolation: "none" })).toEqual(["draft_test_unsandboxed"]);
    expect(await test()).toEqual([]);
    expect(await show()).toMatchObject({ status: "passed_tests", used: { tests: 11, failures: 10 } });
  }, 120_000);

  it("takes every case of a suite, and no fewer", async () => {
    const { cwd, run, fixtures } = await testingWorkshop();
    const fixture = "tests/lines/fixture.json";
    writeFiles(cwd, { [fixture]: { ...readJson(cwd, fixture), cases: [{ id: "a" }, { id: "b" }] } });
    const { test } = await started(VALID, { fixtures });
    expect(await test({ fixtures, filter: ["a"] })).toEqual(["mission_terms_changed"]);
    expect(await test({ fixtures })).toEqual([]);
    expect((await run("mission plan", { fixtures })).json.plan.tests.fixtures).toMatchObject([{ cases: 2 }]);
  });

  it("tests only what it has validated, on its own draft, for as many rounds as were approved", async () => {
    const { run, mission, asked, approve, test, update, validate, show } = await started(MISTAKEN, { max_tests: 2 });
    const other = (await run("draft create", { files: { "main.wdl": VALID } })).json;
    expect((await run("draft validate", { mission, draft_id: other.draft_id })).codes).toEqual([
      "mission_out_of_scope",
    ]);
    expect(await test()).toEqual(["assertion_failed"]);
    await update(VALID.replace("wc -l", "wc -m"));
    expect(await test()).toEqual(["mission_not_ready"]);
    await validate();
    expect(await test()).toEqual(["assertion_failed", "mission_test_budget"]);
    expect(await test()).toEqual(["mission_ended"]);
    expect(await test({ plan: true })).toEqual(["mission_not_ready"]);
    expect((await run("mission start", { ...asked, approve, max_tests: 3 })).codes).toEqual(["grant_spent"]);
    expect(await show()).toMatchObject({ success: false, stop_reason: "test_budget", remaining: { tests: 0 } });
  });

  it("starts only with the bounds and fixtures that were approved, and is its own agent's", async () => {
    const shop = await testingWorkshop();
    const [agent, stranger] = await Promise.all([connect(shop.cwd), connect(shop.cwd)]);
    const terms = { fixtures: ["tests"], max_tests: 2 };
    const { plan_digest } = await agent.tool("mission_plan", terms);
    const begin = async (more) => {
      await shop.run("approve", { digest: plan_digest });
      return agent.tool("mission_start", { ...terms, ...more, plan_digest });
    };
    for (const more of [{ max_tests: 3 }, { max_seconds: 1801 }, { allow_image: [IMAGE] }, { fixtures: [] }])
      expect((await begin(more)).codes).toEqual(["digest_not_approved"]);
    const { mission_id: mission } = await begin();
    const { draft_id } = await agent.tool("draft_create", { mission, files: { "main.wdl": VALID } });
    await agent.tool("draft_validate", { mission, draft_id });
    const input = { mission, fixtures: terms.fixtures };
    expect((await stranger.tool("mission_test", input)).codes).toEqual(["mission_out_of_scope"]);
    expect((await agent.tool("mission_test", { ...input, isolation: "none" })).codes).toEqual(["usage"]);
    expect((await agent.tool("mission_test", input)).ok).toBe(true);
  }, 120_000);

  it("stops a running test when its time is up, and answers once that test has ended", async () => {
    const { cwd, test, show } = await started(VALID.replace("wc -l", "sleep 600; wc -l"), { max_seconds: 20 });
    expect(await test()).toEqual(["mission_wall_time"]);
    const [manifest] = readdirSync(join(cwd, "runs"), { recursive: true }).filter((it) => it.endsWith("manifest.json"));
    expect(readJson(cwd, "runs", manifest).status).toBe("CANCELLED");
    expect(await show()).toMatchObject({ stop_reason: "wall_time", success: false });
  }, 120_000);

  it("cannot be planned without leave to test, a sandbox and a place for the evidence", async () => {
    const { cwd, run, fixtures } = await testingWorkshop();
    const plan = async (input) => (await run("mission plan", { fixtures, ...input })).codes;
    writeFiles(cwd, { "off.json": { store_root: "store" }, "bare.json": { store_root: "store", draft_testing: true } });
    expect(await plan()).toEqual([]);
    expect(await plan({ config: join(cwd, "off.json") })).toEqual(["draft_testing_off"]);
    expect(await plan({ config: join(cwd, "bare.json") })).toEqual(["root_not_configured"]);
    expect(await plan({ isolation: "none" })).toEqual(["draft_test_unsandboxed"]);
    writeFiles(cwd, { "tests/lines/three.txt": "" });
    expect(await plan()).toEqual(["fixture_file_changed"]);
  });

  it("gives a repair command the failed assertion, and shows the site no path", async () => {
    const { cwd, run, from, fixtures } = await testingWorkshop({}, { "wdl/main.wdl": MISTAKEN });
    const repair = repairer(
      'reply(request.diagnostics[0].code === "assertion_failed" ? text.replace("-c", "-l") : "")',
    );
    const { json } = await run("mission run", { from, fixtures, repair, yes: true, isolation: "bubblewrap" });
    expect(json).toMatchObject({ ok: true, success: true, draft: { revision: 2 } });
    expect(json.actions.map(({ outcome }) => outcome).join(" ")).toBe("stored valid failed stored valid passed");
    await run("center", { out: join(cwd, "site") });
    const page = readText(cwd, `site/drafts/${json.draft.draft_id}.html`);
    expect(page).toContain("Passed a test");
    expect(page).not.toContain(cwd);
  }, 120_000);
});
