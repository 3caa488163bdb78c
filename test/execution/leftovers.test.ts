import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CleanupRecord } from "../../src/execution/cleanup-record.ts";
import { removeLeftovers } from "../../src/execution/leftovers.ts";
import { thisOwner } from "../../src/execution/owner.ts";
import { call } from "../support/commands.ts";
import { tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";

test.each([
  ["removes the work of a run from before this machine's last boot", {}, false],
  ["leaves the work of another machine that shares the temporary folder", { "benchlock.machine": "another" }, true],
])("clean-up %s", async (_, labels, kept) => {
  const TMPDIR = tempFolder();
  const host = testHost({ env: { TMPDIR, PATH: TMPDIR, DOCKER_HOST: `unix://${TMPDIR}/absent.sock` } });
  const work = join(tempFolder({ "work/sandbox-1/file": "" }), "work");
  const record = CleanupRecord.begin(host);
  record.add({
    folder: join(work, "sandbox-1"),
    labels: { ...record.labels, "benchlock.process": "another-boot/1/1", ...labels },
  });
  expect((await removeLeftovers(host)).problems).toEqual([]);
  expect([work, record.folder].map(existsSync)).toEqual([kept, kept]);
});

test.each([
  ["keeps the lockbox folder of another machine", ["node-17"], true],
  ["keeps a lockbox folder of another boot whose machine is not named", [], true],
  ["removes this machine's lockbox folder from before its last boot", [hostname()], false],
])("`cleanup` %s in a shared temporary folder", async (_, machine, kept) => {
  const owner = ["another-boot/1/1", ...machine.flatMap((name) => [name, thisOwner().pid_namespace])].join("\n");
  const TMPDIR = tempFolder({ "benchlock-private-0123/owner": owner, "benchlock-private-0123/truth.vcf": "" });
  const env = { TMPDIR, RUNNER_TEMP: TMPDIR, PATH: TMPDIR, DOCKER_HOST: `unix://${TMPDIR}/absent.sock` };
  expect((await call("cleanup", {}, testHost({ env }))).json).toMatchObject({ ok: true, folders: Number(!kept) });
  expect(existsSync(join(TMPDIR, "benchlock-private-0123/truth.vcf"))).toBe(kept);
});
