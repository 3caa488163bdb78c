import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, vi } from "vitest";
import { processIdentity } from "../../src/core/process-identity.ts";
import { loadTools } from "../../src/frontends/mcp/server.ts";
import { TOOLS } from "../../src/frontends/mcp/tools.ts";
import { BROKEN, basedOn, mend, testingWorkshop, VALID, workshop } from "../support/authoring.ts";
import { benchlock, CLI } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { NEEDS } from "../support/engines.ts";
import { ROOT, readText, tempFolder, writeFiles } from "../support/files.ts";
import { approved, connect, MISSION } from "../support/mcp.ts";
import { shellBundle, workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureOf, taskWdl } from "../support/wdl.ts";

/** An agent's loop: validate, edit, and again, until the mission ends. */
async function work({ tool }, mission, edit) {
  let draft = await tool("draft_create", { mission, files: { "main.wdl": BROKEN } });
  for (;;) {
    const { draft_id } = draft;
    const verdict = await tool("draft_validate", { mission, draft_id });
    if (verdict.mission.status !== "active") return verdict;
    const { sources } = await tool("draft_show", { draft_id, sources: true });
    draft = await tool("draft_update", {
      mission,
      ...basedOn(draft),
      files: { "main.wdl": edit(sources["main.wdl"], verdict.problems) },
    });
  }
}

describe("what an agent is given", () => {
  it("has no field that approves, chooses a policy or names a place to write", async () => {
    const withheld =
      "yes approve update isolation profile config store owner images sign_key repair out from path junit disclose".split(
        " ",
      );
    const fields = (await loadTools()).flatMap(([, { schema }]) => Object.keys(schema.shape));
    expect(fields).toContain("expect_digest");
    expect(fields.filter((field) => withheld.includes(field))).toEqual([]);
    expect(
      Object.values(TOOLS).filter(({ command }) => /approve|install|promote|prune|export|mission run/.test(command)),
    ).toEqual([]);
  });

  it("is what the skill teaches", () => {
    const named = readText(ROOT, "skills/wdl-authoring/SKILL.md").match(
      /(?<=`)(?:bundle|draft|mission|wdl|runs)_[a-z_]+(?=`)/g,
    );
    const codes = ["wdl_syntax", "draft_conflict", "mission_ended", "draft_testing_off", "mission_terms_changed"];
    expect([...new Set(named)].filter((name) => !(name in TOOLS)).sort()).toEqual(codes.sort());
  });

  it("is never a whole home folder by accident", async () => {
    const cwd = tempFolder();
    expect((await benchlock(["mcp"], { cwd, env: { HOME: cwd }, input: "" })).codes).toEqual(["usage"]);
    expect((await benchlock(["mcp", "--workspace", "."], { cwd, env: { HOME: cwd }, input: "" })).exitCode).toBe(0);
  });
});

describeWith(["miniwdl", "bwrap"], "the MCP server, through the official client", () => {
  it("lets an agent take broken WDL to ready and through a separately granted test", async () => {
    const shop = await testingWorkshop();
    const agent = await connect(shop.cwd);
    const { tool, client } = agent;
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([...Object.keys(TOOLS), "job_wait"]);
    expect((await client.readResource({ uri: "skill://wdl-authoring/SKILL.md" })).contents[0].text).toContain(
      "## The loop",
    );

    const { mission_id: mission, plan_digest: missionDigest } = await approved(agent, shop, MISSION);
    expect(await work(agent, mission, mend)).toMatchObject({
      ok: true,
      revision: 3,
      mission: { status: "ready_for_isolated_test", success: false },
    });

    const input = { mission, fixtures: ["tests"] };
    const { plan_digest, approval_command } = await tool("draft_test_plan", input);
    expect(await tool("draft_test", { ...input, plan_digest })).toMatchObject({
      isError: true,
      codes: ["grant_missing"],
    });
    expect((await tool("draft_test", { ...input, plan_digest: missionDigest })).codes).toEqual(["grant_spent"]);
    const person = await execa("sh", ["-c", `benchlock() { "$NODE" "$CLI" "$@"; }; ${approval_command}`], {
      cwd: "/",
      env: { NODE: process.execPath, CLI },
    });
    expect(person.stdout).toMatch(/Granted for one use.*revision 3.*three-lines/s);
    expect(await tool("draft_test", { ...input, plan_digest })).toMatchObject({
      ok: true,
      status: "PASSED",
      os_sandbox_established: true,
    });
    expect((await tool("draft_test", { ...input, plan_digest })).codes).toEqual(["grant_spent"]);
  });

  it("stops an agent that repeats its mistake, and leaves it no other way to write", async () => {
    const shop = workshop();
    const agent = await connect(shop.cwd, { versionNegotiation: { mode: "auto" } });
    const { mission_id: mission, plan_digest } = await approved(agent, shop, MISSION);
    const last = await work(agent, mission, (text) => `# again\n${text}`);
    expect(last.codes).toEqual(["wdl_syntax", "mission_repeated_failure"]);
    const update = { ...basedOn(last), files: { "main.wdl": VALID } };
    expect((await agent.tool("draft_update", { ...update, mission })).codes).toEqual(["mission_ended"]);
    expect((await agent.tool("draft_update", update)).codes).toEqual(["usage"]);
    expect((await agent.tool("mission_start", { plan_digest })).codes).toEqual(["grant_spent"]);
  });

  it("honours a grant only for its digest and owner, until it is revoked or expires, and once", async () => {
    const { cwd, run } = workshop();
    const { tool } = await connect(cwd);
    const { plan_digest: digest } = await tool("mission_plan");
    const begin = async (input) => (await tool("mission_start", { plan_digest: digest, ...input })).codes;
    for (const [grants, input, code] of [
      [[{ show: true }], {}, "grant_missing"],
      [[{ owner: "other" }], {}, "grant_missing"],
      [[{}, { revoke: true }], {}, "grant_missing"],
      [[{ minutes: 1e-9 }], {}, "grant_expired"],
      [[{}], { max_actions: 200 }, "digest_not_approved"],
      [[{}], { approve: digest, owner: "other" }, "usage"],
    ]) {
      for (const grant of grants) await run("approve", { digest, ...grant });
      expect(await begin(input)).toEqual([code]);
    }
    expect((await Promise.all([begin(), begin(), begin()])).flat()).toEqual(["grant_spent", "grant_spent"]);
  });

  it("lets an agent work only in a mission that its own grant started", async () => {
    const shop = workshop();
    const [first, second] = await Promise.all([connect(shop.cwd), connect(shop.cwd)]);
    const granted = await approved(first, shop, MISSION);
    const approve = (await shop.run("mission plan")).json.plan_digest;
    const { json: persons } = await shop.run("mission start", { approve });
    const files = { "main.wdl": VALID };
    for (const { mission_id: mission } of [granted, persons]) {
      expect((await second.tool("draft_create", { mission, files })).codes).toEqual(["mission_out_of_scope"]);
      expect((await shop.run("mission show", { mission })).json.used.actions).toBe(0);
    }
    const mission = granted.mission_id;
    expect((await shop.run("draft create", { mission, files })).codes).toEqual(["mission_out_of_scope"]);
    expect((await first.tool("draft_create", { mission, files })).ok).toBe(true);
  });

  it("stops a mission when its server is killed, and a new server does not resume it", async () => {
    const shop = workshop();
    const first = await connect(shop.cwd);
    const { mission_id: mission } = await approved(first, shop, MISSION);
    const { draft_id } = await first.tool("draft_create", { mission, files: { "main.wdl": VALID } });
    process.kill(first.pid, "SIGKILL");
    await vi.waitFor(() => expect(processIdentity(first.pid)).toBeUndefined(), { timeout: 60_000 });
    const { tool } = await connect(shop.cwd);
    expect((await tool("draft_validate", { mission, draft_id })).codes).toEqual(["mission_ended"]);
    expect(await tool("mission_show", { mission })).toMatchObject({ stop_reason: "interrupted", used: { actions: 1 } });
  });

  it("reads nothing outside the workspace, however the path is reached", async () => {
    const importing = (uri) => `version 1.0\nimport "${uri}"\n`;
    const root = tempFolder({
      "outside.wdl": VALID,
      "project/benchlock.json": { store_root: "store" },
      "project/inside.wdl": VALID,
      "project/notes.txt": "private",
      "project/.hidden/a.wdl": VALID,
      "project/up.wdl": importing("../outside.wdl"),
      "project/near.wdl": importing("inside.wdl"),
      "project/linked/a.wdl": VALID,
      "project/by-wdl/fixture.json": fixtureOf("a", { source: { wdl: "../../outside.wdl" } }),
      "project/by-bundle/fixture.json": fixtureOf("b", { source: { bundle: join(ROOT, "bundles/bam-qc/1.0.0") } }),
    });
    const cwd = join(root, "project");
    symlinkSync(join(root, "outside.wdl"), join(cwd, "linked/b.wdl"));
    symlinkSync(join(cwd, "notes.txt"), join(cwd, "notes.wdl"));
    const { tool } = await connect(cwd);
    const check = async (source) => (await tool("wdl_check", { sources: [source] })).codes;
    for (const path of [
      "../outside.wdl",
      "../absent.wdl",
      root,
      "linked/b.wdl",
      "linked",
      "notes.txt",
      "notes.wdl",
      ".hidden/a.wdl",
      "store",
    ])
      expect([path, await check(path)]).toEqual([path, ["path_outside_workspace"]]);
    expect(await check("up.wdl")).toEqual(["wdl_import_missing"]);
    expect((await tool("wdl_test_plan", { fixtures: ["by-wdl"] })).codes).toEqual(["wdl_none_found"]);
    expect((await tool("wdl_test_plan", { fixtures: ["by-bundle"] })).codes).toEqual(["bundle_not_found"]);
    expect((await tool("wdl_check", { sources: ["near.wdl", "linked/a.wdl", "bam-qc@1.0.0"] })).ok).toBe(true);
    expect((await benchlock(["wdl", "check", "up.wdl", "linked"], { cwd })).exitCode).toBe(0);
  });

  it("shows the catalog, graphs and declarations with no grant and no store", async () => {
    const { tool } = await connect(tempFolder());
    const bundle = "bam-qc@1.0.0";
    expect((await tool("bundle_show", { bundle, sources: true })).sources["main.wdl"]).toContain("workflow bam_qc");
    expect((await tool("wdl_graph", { source: bundle, format: "mermaid" })).drawing).toMatch(/^flowchart/);
    expect(await tool("wdl_preflight", { bundle, inputs: { bam: "a.bam" } })).toMatchObject({
      ok: true,
      execution_ready: false,
    });
    expect((await tool("wdl_preflight", { bundle, inputs: {} })).codes).toEqual(["input_required"]);
    expect((await tool("mission_plan")).codes).toEqual(["root_not_configured"]);
  });

  it("refuses every call once the settings have been edited", async () => {
    const { cwd } = workshop();
    const { tool } = await connect(cwd);
    expect((await tool("bundle_list", { words: ["bam"] })).bundles).toHaveLength(1);
    writeFiles(cwd, { "benchlock.json": { store_root: "store", draft_testing: true } });
    expect((await tool("bundle_list")).codes).toEqual(["settings_changed"]);
  });

  it("turns a long call into a job that can be cancelled, and cleans up when the client leaves", async () => {
    const shop = workshop(
      { "slow/main.wdl": taskWdl({ command: "sleep 600" }), "slow/fixture.json": fixtureOf("slow") },
      { runs_root: "runs" },
    );
    const { tool, client } = await connect(shop.cwd, { args: ["--wait", "0.05"] });
    const finish = async (answer) =>
      answer.finished === false ? finish(await tool("job_wait", { job: answer.job })) : answer;
    const { plan_digest } = await finish(await tool("wdl_test_plan", { fixtures: ["slow"] }));
    const kept = (name) => readdirSync(join(shop.cwd, "runs"), { recursive: true }).filter((it) => it.endsWith(name));
    const begin = async (count) => {
      await shop.run("approve", { digest: plan_digest });
      const answer = await tool("wdl_test", { fixtures: ["slow"], plan_digest });
      await vi.waitFor(() => expect(kept("plan.json")).toHaveLength(count), { timeout: 60_000 });
      return answer;
    };
    const running = await begin(1);
    expect(running).toMatchObject({ finished: false, isError: false });
    expect(running).not.toHaveProperty("ok");
    expect(await finish(await tool("job_wait", { job: running.job, cancel: true }))).toMatchObject({
      ok: false,
      status: "CANCELLED",
    });
    expect((await tool("job_wait", { job: running.job })).codes).toEqual(["job_not_found"]);
    await begin(2);
    await client.close();
    await vi.waitFor(() => expect(kept("manifest.json")).toHaveLength(2), { timeout: 60_000 });
  });
});

describeWith(["miniwdl", NEEDS.docker], "approved runs over MCP", () => {
  it("runs on granted inputs only, and shows the agent no tool output", async () => {
    const bundle = shellBundle('cat "$data" >&2; grep -q first "$data" && cp "$data" copy');
    const { cwd } = workspace({
      bundle,
      files: { "data/b.txt": "a patient's allele\n" },
      settings: { store_root: "store" },
    });
    const person = { run: (name, input) => call(name, { config: join(cwd, "benchlock.json"), ...input }) };
    const agent = await connect(cwd, { isolation: "docker" });
    const on = (file) => ({ bundle: "demo", inputs: { data: [join(cwd, file)] } });
    expect((await agent.tool("wdl_plan", on("benchlock.json"))).codes).toEqual(["input_outside_roots"]);
    const { plan_digest } = await agent.tool("wdl_plan", on("data/a.txt"));
    const asText = { bundle: "demo", inputs: JSON.stringify(on("data/a.txt").inputs) };
    expect(await agent.tool("wdl_plan", asText)).toMatchObject({ plan_digest });
    const reordered = await agent.tool("wdl_plan", { bundle: "demo", inputs: { sizes: { X: 1, 2: 2 } } });
    expect(JSON.stringify(reordered)).toContain("must be given as JSON text");
    expect((await agent.tool("wdl_run", { ...on("data/a.txt"), plan_digest })).codes).toEqual(["grant_missing"]);
    expect(await approved(agent, person, ["wdl_plan", "wdl_run"], on("data/a.txt"))).toMatchObject({
      ok: true,
      status: "succeeded",
    });

    const failed = await approved(agent, person, ["wdl_plan", "wdl_run"], on("data/b.txt"));
    expect(readText(failed.out, "tasks/step/stderr.txt")).toContain("allele");
    expect(JSON.stringify([failed, await agent.tool("runs_show", { run: failed.id })])).not.toContain("allele");
    expect((await agent.tool("runs_list")).runs.map(({ status }) => status)).toEqual(["failed", "succeeded"]);
  });
});
