// Needs bubblewrap, and BENCHLOCK_BENCH_RELEASED: the `bin/benchlock.js` of version 0.1.0, which has no suites.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { library, numbers } from "./support/wdl.js";

const CASES = 200;
const TEXT = numbers(300).join("\n");

export default function bench(cwd) {
  const released = process.env.BENCHLOCK_BENCH_RELEASED;
  if (!released) throw new Error("Set BENCHLOCK_BENCH_RELEASED to the bin/benchlock.js of version 0.1.0.");
  // A public library has about a dozen tasks in a file. With one, little is left but each case's sandbox.
  for (const tasks of [12, 1]) {
    const folder = join(cwd, `${tasks}`);
    writeCases(folder, tasks);
    const test = (path) => ["wdl", "test", path, "--yes", "--isolation", "bubblewrap"];
    compare(
      `${CASES} cases under bubblewrap, of a file with ${tasks === 1 ? "one task" : `${tasks} tasks`}`,
      [
        { name: "one suite", command: [...BENCHLOCK, ...test("suite")] },
        { name: "a fixture for each, in version 0.1.0", command: [process.execPath, released, ...test("fixtures")] },
      ],
      { cwd: folder, rounds: 3, target: "2x faster" },
    );
  }
}

function writeCases(folder, tasks) {
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  };
  const fixture = (id, wdl) => ({ schema: "benchlock.fixture.v1", id, version: "1.0.0", source: { wdl, task: "t0" } });
  const cases = numbers(CASES).map((n) => ({
    id: `c${n}`,
    inputs: { text: { $fixture: "text.txt" }, n },
    assertions: [{ kind: "value_equals", output: "lines", expected: n + 1 }],
  }));
  write("library.wdl", library(tasks));
  write("suite/text.txt", TEXT);
  write("suite/fixture.json", { ...fixture("suite", "../library.wdl"), cases });
  run([...BENCHLOCK, "pin", "suite"], folder);
  const files = [{ path: "text.txt", size: TEXT.length, sha256: createHash("sha256").update(TEXT).digest("hex") }];
  for (const it of cases) {
    write(`fixtures/${it.id}/text.txt`, TEXT);
    write(`fixtures/${it.id}/fixture.json`, { ...fixture(it.id, "../../library.wdl"), ...it, files });
  }
}
