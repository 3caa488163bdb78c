import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { withSwarm } from "./support/swarm.js";
import { library, numbers, task } from "./support/wdl.js";

/** One of the images of scripts/test-engines.sh. */
const IMAGE = "benchlock-test/samtools:latest";

const SCATTER = `version 1.0
import "task.wdl" as lib
workflow parts {
  input { File text }
  scatter (n in range(8)) { call lib.cut { input: text = text, n = n } }
  output { Array[Int] lines = cut.lines }
}
`;

export default async function bench(cwd) {
  const write = (path, content) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), typeof content === "string" ? content : JSON.stringify(content));
  };
  const fixture = (folder, wdl, inputs, expected) => {
    write(`${folder}/text.txt`, numbers(100).join("\n"));
    write(`${folder}/fixture.json`, {
      ...{ schema: "benchlock.fixture.v1", id: folder.replace("/", "-"), version: "1.0.0", source: { wdl } },
      inputs: { text: { $fixture: "text.txt" }, ...inputs },
      assertions: [{ kind: "value_equals", output: "lines", expected }],
    });
    run([...BENCHLOCK, "pin", folder], cwd);
  };

  // A file of a public task library has about 200 lines.
  for (const n of numbers(60)) write(`library/${n}.wdl`, library(1 + (n % 11), IMAGE));
  compare(
    "Checking 60 WDL files",
    [
      { name: "benchlock wdl check", command: [...BENCHLOCK, "wdl", "check", "library"] },
      { name: "miniwdl check, for each", command: 'for file in library/*.wdl; do miniwdl check "$file"; done' },
      { name: "miniwdl check, of all at once", command: "miniwdl check library/*.wdl" },
    ],
    { cwd, rounds: 3, target: "8x faster than a call for each" },
  );

  write("task.wdl", `version 1.0\n${task("cut", IMAGE)}`);
  write("scatter.wdl", SCATTER);
  write("benchlock.json", { images: { [IMAGE]: run(`docker image inspect --format '{{.Id}}' ${IMAGE}`).trim() } });
  fixture(
    "scatter",
    "../scatter.wdl",
    {},
    numbers(8).map((n) => n + 1),
  );
  for (const n of numbers(20)) fixture(`cases/${n}`, "../../task.wdl", { n }, n + 1);
  const before = () => rmSync(join(cwd, "out"), { recursive: true, force: true });
  await withSwarm(cwd, IMAGE, (address) => {
    const test = ["env", `DOCKER_HOST=${address}`, ...BENCHLOCK, "wdl", "test", "--yes", "--isolation", "docker"];
    const ours = (path) => ({
      name: "benchlock wdl test, with probes and evidence",
      command: [...test, path, "--out", "out"],
      before,
    });
    // Its last step would need an image from a registry, and has nothing to do for root.
    const stock = `DOCKER_HOST=${address} MINIWDL__FILE_IO__CHOWN=false miniwdl run --dir out`;
    compare(
      "A scatter of 8 small tasks on Docker",
      [ours("scatter"), { name: "miniwdl run", command: `${stock} scatter.wdl text=scatter/text.txt`, before }],
      { cwd, rounds: 3, target: "2.5x faster" },
    );
    const each = `for n in $(seq 0 19); do ${stock} task.wdl text=cases/$n/text.txt n=$n; done`;
    compare("20 one-task cases on Docker", [ours("cases"), { name: "miniwdl run, for each", command: each, before }], {
      cwd,
      rounds: 1,
      target: "4x faster",
    });
  });
}
