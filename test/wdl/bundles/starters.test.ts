import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call } from "../../support/commands.ts";
import { NEEDS } from "../../support/engines.ts";
import { ROOT, readText, tempFolder } from "../../support/files.ts";
import { STARTER_IMAGES } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

describeWith(["miniwdl"], "the starter bundles", () => {
  test("pass miniwdl's check and its linter", async () => {
    const sources = (await call("bundle list", {})).json.bundles.map(({ name }) => name);
    expect((await call("wdl check", { sources, strict: true })).problems).toEqual([]);
  });
});

describeWith(["miniwdl", NEEDS.docker], "fastq-qc", () => {
  test("takes any file name as a name", { timeout: 120_000 }, async () => {
    const reads = readText(ROOT, "fixtures/fastq-qc/random.fastq");
    const files = { '-it\'s "$(exit 1)" `ü`;*.fq': reads, "stdin.fq.gz": gzipSync(reads) };
    const folder = tempFolder({
      ...files,
      "benchlock.json": { images: STARTER_IMAGES },
      "fixture.json": {
        ...{ schema: "benchlock.fixture.v1", id: "names", version: "1", source: { bundle: "fastq-qc@1.2.0" } },
        inputs: { reads: Object.keys(files).map(($fixture) => ({ $fixture })) },
        assertions: [0, 1].map((at) => ({
          kind: "contains",
          output: `html_reports[${at}]`,
          text: "Sequences</td><td>40<",
        })),
      },
    });
    await call("pin", { file: join(folder, "fixture.json") });
    const input = {
      fixtures: [folder],
      yes: true,
      config: join(folder, "benchlock.json"),
      out: join(tempFolder(), "out"),
    };
    expect((await call("wdl test", input)).json).toMatchObject({ ok: true, passed: 1 });
  });
});
