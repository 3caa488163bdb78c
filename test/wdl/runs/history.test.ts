import { existsSync, mkdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { removeLeftovers } from "../../../src/execution/leftovers.ts";
import { problem } from "../../../src/wdl/runs/codes.ts";
import { SILENCE_MS, thisProcess } from "../../../src/wdl/runs/liveness.ts";
import { newRunId, writeRecord } from "../../../src/wdl/runs/record.ts";
import { writeFiles } from "../../support/files.ts";
import { workspace } from "../../support/runs.ts";

vi.mock("../../../src/execution/leftovers.ts", { spy: true });

const DIGEST = `sha256:${"1".repeat(64)}`;
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

function addRun(site, days, fields = {}) {
  const id = newRunId(daysAgo(days));
  const time = daysAgo(days).toISOString();
  mkdirSync(join(site.runsRoot, id), { recursive: true, mode: 0o700 });
  writeRecord(join(site.runsRoot, id), {
    ...{ schema: "benchlock.run.v1", id, owner: "tests", status: "failed", causes: [], started_at: time },
    ...{ bundle: "demo@1.0.0", bundle_digest: DIGEST, plan_digest: DIGEST, process: thisProcess("token") },
    ...fields,
  });
  return id;
}

const idsOf = ({ json }) => json.runs.map(({ id }) => id);

test("runs are listed newest first, without their input roots, and past a damaged record", async () => {
  const site = workspace();
  const [old, recent, damaged] = [3, 1, 2].map((days) => addRun(site, days));
  writeFiles(site.runsRoot, { [`${damaged}/run.json`]: "{" });
  rmSync(join(site.cwd, "data"), { recursive: true });
  const listing = await site.runs("list");
  expect(idsOf(listing)).toEqual([recent, old]);
  expect(listing.warnings).toMatchObject([{ code: "record_corrupt" }]);
  expect((await site.runs("list", { limit: 1 })).json).toMatchObject({ runs: [{ id: recent }], total: 2 });
});

test("a long record is read whole", async () => {
  const site = workspace();
  const causes = Array(100).fill({ code: "step_failed", message: "é".repeat(200) });
  expect((await site.runs("show", { run: addRun(site, 1, { causes }) })).json.causes).toEqual(causes);
});

test("another owner's run cannot be seen, cancelled or pruned", async () => {
  const site = workspace();
  const run = addRun(site, 99, { owner: "other" });
  const running = addRun(site, 1, { owner: "other", status: "running" });
  expect(idsOf(await site.runs("list"))).toEqual([]);
  expect(idsOf(await site.runs("prune"))).toEqual([]);
  expect((await site.runs("show", { run })).codes).toEqual(["run_not_found"]);
  expect((await site.runs("cancel", { run: running })).codes).toEqual(["run_not_found"]);
  expect(existsSync(join(site.runsRoot, running, "cancel"))).toBe(false);
  expect((await site.runs("show", { run, owner: "other" })).json.id).toBe(run);
  expect(idsOf(await site.runs("prune", { owner: "other" }))).toEqual([run]);
});

test("a run's ID cannot be a path", async () => {
  expect((await workspace().runs("show", { run: "../runs" })).codes).toEqual(["usage"]);
});

test("a run whose process ID now belongs to another process is interrupted, and its snapshots go", async () => {
  const site = workspace();
  const living = thisProcess("token");
  addRun(site, 2, { status: "running" });
  const dead = addRun(site, 1, { status: "running", process: { ...living, identity: `${living.identity}0` } });
  writeFiles(site.runsRoot, { [`${dead}/evidence/.work/inputs/0/a`]: "reads" });
  expect((await site.runs("list")).json.runs.map(({ status }) => status)).toEqual(["interrupted", "running"]);
  expect(site.record(dead)).toMatchObject({ status: "interrupted", causes: [{ code: "run_interrupted" }] });
  expect(existsSync(join(site.runsRoot, dead, "evidence/.work"))).toBe(false);
});

test("a run on another machine counts as running until its heartbeat stops", async () => {
  const site = workspace();
  const run = addRun(site, 1, { status: "running", process: { machine: "other", identity: "other/1/1", token: "t" } });
  expect((await site.runs("show", { run })).json.status).toBe("running");
  const silent = new Date(Date.now() - SILENCE_MS - 1000);
  utimesSync(join(site.runsRoot, run, "run.json"), silent, silent);
  expect((await site.runs("show", { run })).json.status).toBe("interrupted");
});

test("cancelling a finished run changes nothing", async () => {
  const site = workspace();
  expect((await site.runs("cancel", { run: addRun(site, 1) })).json).toMatchObject({ ok: true, status: "failed" });
});

test("pruning chooses by age and by count, and never a running run", async () => {
  const site = workspace();
  const [recent, old, older] = [1, 40, 50].map((days) => addRun(site, days));
  addRun(site, 60, { status: "running" });
  expect(idsOf(await site.runs("prune"))).toEqual([old, older]);
  expect(idsOf(await site.runs("prune", { older_than: 0 }))).toEqual([recent, old, older]);
  expect(idsOf(await site.runs("prune", { keep: 2 }))).toEqual([older]);
  expect(site.ids()).toHaveLength(4);
});

test("pruning needs the digest of exactly what would go", async () => {
  const site = workspace();
  const [recent] = [1, 40].map((days) => addRun(site, days));
  const stale = (await site.runs("prune")).json.plan_digest;
  addRun(site, 50);
  expect((await site.runs("prune", { approve: stale })).codes).toEqual(["digest_not_approved"]);
  expect(site.ids()).toHaveLength(3);
  const approve = (await site.runs("prune")).json.plan_digest;
  expect((await site.runs("prune", { approve })).json.pruned).toBe(true);
  expect(site.ids()).toEqual([recent]);
});

test("a dead run that could not be cleared up is not pruned", async () => {
  const site = workspace();
  const living = thisProcess("token");
  const dead = addRun(site, 1, { status: "running", process: { ...living, identity: `${living.identity}0` } });
  removeLeftovers.mockResolvedValueOnce({ problems: [problem("run_still_running", "A container would not stop.")] });
  const blocked = await site.runs("prune", { keep: 0 });
  expect(blocked.warnings).toHaveLength(1);
  expect(idsOf(blocked)).toEqual([]);
  expect(idsOf(await site.runs("prune", { keep: 0 }))).toEqual([dead]);
});
