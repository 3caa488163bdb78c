import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { start } from "../../support/cli.ts";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { ROOT, readText, tempFolder } from "../../support/files.ts";
import { workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

/** Runs the approved plan from the CLI with a fault at one of its changes to the disk, as an owner of its own. */
function faulty(site, approve, at, env = {}) {
  const args = ["wdl", "run", "demo", "--inputs", "inputs.json", "--approve", approve, "--owner", `at-${at}`, "--json"];
  const NODE_OPTIONS = `--import=${join(ROOT, "test/support/fault.js")}`;
  return start(args, { cwd: site.cwd, env: { NODE_OPTIONS, FAULT_AT: String(at), ...env } });
}

/** `count` different points of a whole run, the same ones every time. */
async function seededPoints(site, approve, count) {
  const { exitCode, stderr } = await faulty(site, approve, 0);
  expect(exitCode).toBe(0);
  const points = Array.from({ length: Number(/changes: (\d+)/.exec(stderr)[1]) }, (_, index) => index + 1);
  return fc.sample(fc.shuffledSubarray(points, { minLength: count, maxLength: count }), { seed: 7, numRuns: 1 })[0];
}

/** What the history says of a faulty run, once it is shown that its record is whole and any success real. */
async function aftermath(site, at) {
  const { json, warnings } = await site.runs("list", { owner: `at-${at}` });
  expect(warnings).toEqual([]);
  const [run] = json.runs;
  if (!run) return "absent";
  const dir = join(run.folder, "evidence");
  expect(site.record(run.id).status).toBe(run.status);
  expect(existsSync(join(dir, ".work"))).toBe(false);
  const verified = (await call("verify", { dir, expect: run.manifest_digest, whole: true })).ok;
  if (run.status === "succeeded") expect(verified).toBe(true);
  if (verified) expect(readText(dir, "outputs/copy/copy")).toBe("first\n");
  return run.status;
}

describeWith(["miniwdl", NEEDS.docker], "a run that is killed", () => {
  test("at 50 seeded points leaves no torn record, false success or container", { timeout: 600_000 }, async () => {
    // A plan of its own, since containers are told by their plan's digest.
    const site = workspace({ inputs: { data: ["data/a.txt"], note: randomUUID() } });
    const approve = (await site.plan()).json.plan_digest;
    const statuses = await pLimit(3).map(await seededPoints(site, approve, 50), async (at) => {
      await faulty(site, approve, at);
      return aftermath(site, at);
    });
    expect(statuses.filter((status) => !["absent", "interrupted", "succeeded"].includes(status))).toEqual([]);
    expect(statuses.filter((status) => status === "interrupted").length).toBeGreaterThan(35);
    expect((await execa`docker ps --all --format {{.Labels}}`).stdout).not.toContain(approve);
  });
});

describeWith(
  ["miniwdl", NEEDS.docker, "fallocate", { "root, to mount a small disk": process.getuid() === 0 }],
  "a full disk",
  () => {
    async function onSmallDisk(size) {
      const disk = tempFolder();
      await execa`mount -t tmpfs -o size=${size},mode=700 tmpfs ${disk}`;
      onTestFinished(() => execa`umount --lazy ${disk}`);
      const site = workspace({ settings: { runs_root: join(disk, "runs") } });
      return { site, filler: join(disk, "filler"), approve: (await site.plan()).json.plan_digest };
    }

    test("stops a run before it starts when the reserve is not there", async () => {
      const { site, approve } = await onSmallDisk("511m");
      expect(await site.run(approve)).toMatchObject({ codes: ["disk_full"], exitCode: 4 });
      expect(site.ids()).toEqual([]);
    });

    test("at seeded points leaves no torn record or false success", { timeout: 300_000 }, async () => {
      const { site, filler, approve } = await onSmallDisk("520m");
      const codes = [];
      for (const at of await seededPoints(site, approve, 8)) {
        const { exitCode, stdout } = await faulty(site, approve, at, { FAULT_FILL: filler });
        rmSync(filler);
        expect((await aftermath(site, at)) === "succeeded").toBe(exitCode === 0);
        codes.push(...(JSON.parse(stdout).problems ?? []).map(({ code }) => code));
      }
      expect(codes).toContain("disk_full");
      expect(codes).not.toContain("internal_error");
    });
  },
);
