import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";

const SNAPSHOT = join(import.meta.dirname, "support", "snapshot.js");
const FILES = 8;
const FILE_BYTES = 500e6;

export default function runs(cwd) {
  const write = (path, value) => writeFileSync(join(cwd, path), JSON.stringify(value));
  const benchlock = (...args) => JSON.parse(run([...BENCHLOCK, ...args, "--json"], cwd));
  const clear =
    (...paths) =>
    () => {
      for (const path of paths) rmSync(join(cwd, path), { recursive: true, force: true });
    };

  // A workflow with no task, so that the time is benchlock's own: planning, the snapshots, the sandbox and the evidence.
  writeFileSync(
    join(cwd, "idle.wdl"),
    "version 1.0\nworkflow idle { input { Array[File] reads } output { Int n = length(reads) } }\n",
  );
  const { name, digest } = benchlock("bundle", "init", "idle.wdl", "--out", "idle");
  write("benchlock.json", {
    input_roots: ["data"],
    runs_root: "runs",
    allowlist: [{ bundle: name, digest, images: [] }],
  });
  mkdirSync(join(cwd, "data"));
  const reads = Array.from({ length: FILES }, (_, index) => `data/${index}.fastq.gz`);
  for (const path of reads) {
    const block = randomBytes(FILE_BYTES / 10);
    for (let count = 0; count < 10; count++) appendFileSync(join(cwd, path), block);
  }
  run("sync", cwd);
  write("inputs.json", { reads });
  const request = ["idle", "--inputs", "inputs.json"];
  const approved = [
    ...BENCHLOCK,
    "wdl",
    "run",
    ...request,
    "--approve",
    benchlock("wdl", "plan", ...request).plan_digest,
  ];
  compare(
    `Snapshotting 4 GB in ${FILES} files`,
    [
      {
        name: "benchlock's snapshot step",
        command: [process.execPath, SNAPSHOT, "copy", ...reads],
        before: clear("copy"),
      },
      { name: "cp, then sha256sum", command: "cp -r data copy && sha256sum copy/*", before: clear("copy") },
      {
        name: "all of wdl run, with the sandbox, the evidence and the snapshots' removal",
        command: approved,
        before: clear("copy"),
      },
    ],
    { cwd, rounds: 3, target: "cp and sha256sum at least 2x, under 200 MB" },
  );

  const [{ folder, ...record }] = benchlock("runs", "list").runs;
  clear("copy", "data", "runs")();
  for (let index = 0; index < 1000; index++) {
    const id = record.id.slice(0, -8) + createHash("sha256").update(String(index)).digest("hex").slice(0, 8);
    mkdirSync(join(cwd, "runs", id), { recursive: true, mode: 0o700 });
    const process = { machine: "", identity: "", token: "" };
    write(`runs/${id}/run.json`, { schema: "benchlock.run.v1", ...record, id, process });
  }
  if (benchlock("runs", "list").runs.length !== 1000) throw new Error("The listing is not complete.");
  compare(
    "Listing 1,000 runs",
    [
      { name: "node -e 0", command: [process.execPath, "-e", "0"] },
      { name: "benchlock runs list", command: [...BENCHLOCK, "runs", "list"] },
      { name: "benchlock runs list --json", command: [...BENCHLOCK, "runs", "list", "--json"] },
    ],
    { cwd, rounds: 15, target: "within 5x of node -e 0" },
  );
}
