import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { processIdentity } from "../../src/core/process-identity.ts";
import { walkTree } from "../../src/core/tree.ts";
import { thisOwner } from "../../src/execution/owner.ts";
import { BROKEN, basedOn, MENDER, repairer, VALID, workshop } from "../support/authoring.ts";
import { start } from "../support/cli.ts";
import { ROOT, readJson, readText } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const outcomes = ({ actions }) => actions.map(({ kind, outcome }) => `${kind} ${outcome}`);
const files = (text) => ({ files: { "main.wdl": text } });
const until = (check) => vi.waitFor(check, { timeout: 60_000 });

/** A repair command that notes its process ID, and never answers. */
function stalling(cwd) {
  const note = join(cwd, "pid");
  const repair = repairer(
    `fs.writeFileSync(${JSON.stringify(note)}, String(process.pid)); setInterval(() => {}, 1000)`,
  );
  return { repair, pid: () => until(() => JSON.parse(readText(note))) };
}

async function started(run, terms = {}) {
  const { plan_digest } = (await run("mission plan", terms)).json;
  return { mission: (await run("mission start", { ...terms, approve: plan_digest })).json.mission_id, plan_digest };
}

describeWith(["miniwdl"], "mission run", () => {
  const drive = async (repair, terms = {}, host = undefined) => {
    const { run, from } = workshop();
    return run("mission run", { from, repair, yes: true, ...terms }, host);
  };

  it("takes a broken draft to ready, and claims no success", async () => {
    const { json, exitCode } = await drive(MENDER, { max_actions: 6 });
    expect(exitCode).toBe(0);
    expect(json).toMatchObject({
      status: "ready_for_isolated_test",
      success: false,
      draft: { revision: 3 },
      used: { actions: 6, failures: 2 },
    });
    expect(outcomes(json)).toEqual([
      "create stored",
      "validate invalid",
      "update stored",
      "validate invalid",
      "update stored",
      "validate valid",
    ]);
  });

  it("stops a repairer that repeats its mistake, and says what the mistake is", async () => {
    const { json, codes, exitCode } = await drive(repairer('reply("# again\\n" + text)'));
    expect({ exitCode, codes }).toEqual({ exitCode: 1, codes: ["wdl_syntax", "mission_repeated_failure"] });
    expect(json).toMatchObject({ status: "stopped", stop_reason: "repeated_failure", used: { failures: 3 } });
  });

  it.each([
    ["action_budget", MENDER, { max_actions: 5 }],
    ["failure_budget", repairer('reply(text.replace("{{", "{").replace(".ln", ".lnx"))'), { max_failures: 4 }],
    [
      "repeated_failure",
      repairer('reply(text.includes("{{") ? text.replace("{{", "{") : text.replace("count {", "count {{"))'),
      {},
    ],
    ["repeated_failure", repairer('console.log(JSON.stringify({ files: { "../a.wdl": text } }))'), {}],
    ["repair_failed", repairer("process.exit(3)"), {}],
    ["repair_failed", repairer('console.log("Here is the fix:")'), {}],
    ["repair_failed", ["echo hello; true"], {}],
  ])("stops for %s (%#)", async (reason, repair, terms) => {
    const { json, codes } = await drive(repair, terms);
    expect(json).toMatchObject({ ok: false, stop_reason: reason, success: false });
    expect(codes.at(-1)).toBe(`mission_${reason}`);
  });

  it("hands over its arguments as they are, and no token of the runner's", async () => {
    const { run, from, cwd } = workshop();
    const note = join(cwd, "seen");
    const body =
      "fs.writeFileSync(process.argv[1], JSON.stringify({ request, argv: process.argv.slice(2), env: process.env }))";
    const env = { ...process.env, ACTIONS_RUNTIME_TOKEN: "t", INPUT_KEY: "k", MODEL_KEY: "m" };
    await run("mission run", { from, yes: true, repair: [...repairer(body), note, "$HOME; *"] }, testHost({ env }));
    const seen = readJson(note);
    expect(seen).toMatchObject({ argv: ["$HOME; *"], env: { MODEL_KEY: "m" } });
    expect(seen.request).toMatchObject({ revision: 1, files: { "main.wdl": BROKEN }, diagnostics: [{ line: 7 }] });
    expect(Object.keys(seen.env).filter((name) => /^(ACTIONS|INPUT)_/.test(name))).toEqual([]);
  });

  it.each([
    ["wall_time", (_run, _cancellation, later = Date.now() + 1801_000) => vi.spyOn(Date, "now").mockReturnValue(later)],
    ["cancelled", (_, cancellation) => cancellation.abort()],
    [
      "cancelled",
      async (run) => run("mission cancel", { mission: (await run("mission list")).json.missions[0].mission_id }),
    ],
  ])("ends a repair command that is at work, for %s (%#)", async (reason, interfere) => {
    const { run, from, cwd } = workshop();
    const { repair, pid } = stalling(cwd);
    const cancellation = new AbortController();
    const running = run("mission run", { from, repair, yes: true }, testHost({ signal: cancellation.signal }));
    const child = await pid();
    await interfere(run, cancellation);
    const { json, codes } = await running.finally(() => vi.restoreAllMocks());
    expect({ reason: json.stop_reason, code: codes.at(-1) }).toEqual({ reason, code: `mission_${reason}` });
    expect(outcomes(json).at(-1)).toBe("update unfinished");
    await until(() => expect(processIdentity(child)).toBeUndefined());
  });

  it.each([
    ["another machine", { identity: "another-boot/1/1", machine: "node-17" }, "active"],
    ["a machine that it does not name", { identity: "another-boot/1/1" }, "active"],
    ["another container", { ...thisOwner(), identity: `${thisOwner().identity}0`, pid_namespace: "pid:[1]" }, "active"],
    ["a dead process of this machine", { ...thisOwner(), identity: `${thisOwner().identity}0` }, "stopped"],
  ])("lists a mission driven from %s: %j, %s", async (_, driver, status) => {
    const { run, cwd } = workshop();
    const { mission } = await started(run);
    const { path } = [...walkTree(cwd)].find((it) => it.path.endsWith(`${mission}/1.json`));
    writeFileSync(join(cwd, path), JSON.stringify({ ...readJson(cwd, path), driver: { pid: 1, ...driver } }));
    expect((await run("mission list")).json.missions).toMatchObject([{ status }]);
  });

  it("starts only the approved terms, and each approval once", async () => {
    const { run, from } = workshop();
    const terms = { from, repair: MENDER };
    const approve = (await run("mission plan", terms)).json.plan_digest;
    const other = workshop({ "wdl/main.wdl": VALID }).from;
    for (const changed of [{ max_actions: 21 }, { repair: [...MENDER, "x"] }, { from: other }])
      expect((await run("mission run", { ...terms, ...changed, approve })).codes).toEqual(["digest_not_approved"]);
    expect((await run("mission run", terms)).codes).toEqual(["usage"]);
    expect((await run("draft list")).json.drafts).toEqual([]);
    expect((await run("mission run", { ...terms, approve })).ok).toBe(true);
    expect((await run("mission run", { ...terms, approve })).codes).toEqual(["grant_spent"]);
  });

  // One repair makes 11 commits: the start, a charge and a settlement for each of 4 actions, and 2 revisions.
  const CHARGES = [2, 5, 7, 10];
  const REVISIONS = [3, 8];
  const kills = [...Array.from({ length: 11 }, (_, n) => [n + 1, ""]), [11, "after"]];
  it.each(kills)("loses no revision and refunds nothing when killed at commit %i %s", async (at, afterwards) => {
    const { run, cwd } = workshop();
    const env = {
      KILL_AT: String(at),
      KILL_AFTER: afterwards,
      NODE_OPTIONS: `--import ${join(ROOT, "test/support/kill-at-commit.js")}`,
    };
    const argv = [
      "mission",
      "run",
      "--from",
      "wdl",
      "--owner",
      "tests",
      "--yes",
      "--",
      ...repairer(`reply(${JSON.stringify(VALID)})`),
    ];
    expect((await start(argv, { cwd, env })).signal).toBe("SIGKILL");
    const landed = (commits) => commits.filter((commit) => commit < at).length;
    const { json: listed } = await run("mission list");
    const ending = afterwards ? { status: "ready_for_isolated_test" } : { stop_reason: "interrupted" };
    expect(listed).toMatchObject({
      ok: true,
      missions: at > 1 ? [{ ...ending, used: { actions: landed(CHARGES) } }] : [],
    });
    const { json: stored } = await run("draft list");
    expect(stored).toMatchObject({ ok: true, drafts: landed(REVISIONS) ? [{ revision: landed(REVISIONS) }] : [] });
    for (const draft of stored.drafts) {
      const retry = { ...basedOn(draft), ...files(VALID) };
      expect((await run("draft update", { ...retry, mission: listed.missions[0].mission_id })).codes).toEqual([
        "mission_ended",
      ]);
      expect((await run("draft update", retry)).ok).toBe(true);
    }
  });
});

describeWith(["miniwdl"], "a mission taken action by action", () => {
  it("covers one draft, and nothing once it is ready", async () => {
    const { run, from } = workshop();
    const { json: other } = await run("draft create", { from });
    const { mission } = await started(run);
    const { json: draft } = await run("draft create", { from, mission });
    expect((await run("draft create", { from, mission })).codes).toEqual(["mission_out_of_scope"]);
    expect((await run("draft update", { ...basedOn(other), from, mission })).codes).toEqual(["mission_out_of_scope"]);
    expect((await run("mission show", { mission, owner: "other" })).codes).toEqual(["mission_not_found"]);
    const { json: second } = await run("draft update", { ...basedOn(draft), ...files(VALID), mission });
    expect((await run("draft update", { ...basedOn(draft), from, mission })).codes).toEqual(["draft_conflict"]);
    expect((await run("draft validate", { draft_id: draft.draft_id, mission })).json.mission).toMatchObject({
      status: "ready_for_isolated_test",
      success: false,
      remaining: { actions: 16, failures: 7 },
    });
    expect((await run("draft update", { ...basedOn(second), from, mission })).codes).toEqual(["mission_ended"]);
    expect((await run("mission cancel", { mission })).json.status).toBe("ready_for_isolated_test");
  });

  it("takes one action at a time, and stops for good when miniwdl is gone", async () => {
    const { run, from } = workshop();
    const { draft_id } = (await run("draft create", { from })).json;
    const { mission } = await started(run, { draft: draft_id });
    const validate = (host) => run("draft validate", { draft_id, mission }, host);
    const both = await Promise.all([validate(), validate()]);
    expect(both.flatMap(({ codes }) => codes).sort()).toEqual(["mission_busy", "wdl_syntax"]);
    expect(await validate(testHost({ env: { PATH: "" } }))).toMatchObject({
      exitCode: 4,
      codes: ["miniwdl_missing", "mission_infrastructure_failure"],
    });
    expect((await validate()).codes).toEqual(["mission_ended"]);
    expect((await run("mission show", { mission })).json.used).toMatchObject({ actions: 2, failures: 1 });
  });
});
