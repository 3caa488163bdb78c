import { join } from "node:path";
import { expect, test } from "vitest";
import { NEEDS } from "../../support/engines.ts";
import { writeFiles } from "../../support/files.ts";
import { IMAGE } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

const counting = (path, before = "") => ({
  wdl: {
    inputs: `File panel = "${path}"`,
    command: `${before} cat ~{panel} | wc -l > hits`,
    outputs: 'Int hits = read_int("hits")',
  },
});

for (const [isolation, needs] of [
  ["bubblewrap", "bwrap"],
  ["docker", NEEDS.docker],
]) {
  describeWith(["miniwdl", needs], `under ${isolation}, a task's default`, () => {
    test("fails the task when it names no file, unless the image has it or the task writes it", async () => {
      const suite = await fixtureSuite({
        absolute: counting("/data/panel.txt"),
        relative: counting("panel.txt"),
        "in-image": counting("/bin/sh"),
        written: counting("panel.txt", "echo a > panel.txt;"),
      });
      const settings = isolation === "docker" ? { default_image: IMAGE } : {};
      const config = join(writeFiles(suite.root, { "s.json": settings }), "s.json");
      expect(outcomes(await suite.test({ isolation, config }))).toEqual({
        absolute: "wdl_host_file",
        relative: "wdl_host_file",
        "in-image": "passed",
        written: "passed",
      });
    }, 60_000);
  });
}
