import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RunRecord } from "../../src/execution/cleanup-record.ts";
import { removeLeftovers } from "../../src/execution/leftovers.ts";
import { tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";

test.each([
  ["removes the work of a run from before this machine's last boot", {}, false],
  ["leaves the work of another machine that shares the temporary folder", { "benchlock.machine": "another" }, true],
])("clean-up %s", async (_, labels, kept) => {
  const TMPDIR = tempFolder();
  const host = testHost({ env: { TMPDIR, PATH: TMPDIR, DOCKER_HOST: `unix://${TMPDIR}/absent.sock` } });
  const work = join(tempFolder({ "work/sandbox-1/file": "" }), "work");
  const record = RunRecord.begin(host);
  record.add({
    folder: join(work, "sandbox-1"),
    labels: { ...record.labels, "benchlock.process": "another-boot/1/1", ...labels },
  });
  expect((await removeLeftovers(host)).problems).toEqual([]);
  expect([work, record.folder].map(existsSync)).toEqual([kept, kept]);
});
