import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";

/** Evidence whose caller wrote `count` files of random bytes. */
function evidence(cwd, count, bytes) {
  const names = Array.from({ length: count }, (_, index) => `part${index}`);
  mkdirSync(cwd);
  run([...BENCHLOCK, "init", "."], cwd);
  const plan = JSON.parse(run(["cat", "benchlock/plan.json"], cwd));
  const script = `printf '##fileformat=VCFv4.2\\n#CHROM\\tPOS\\tID\\tREF\\tALT\\tQUAL\\tFILTER\\tINFO\\n' >"$1"
    for n in $(seq 0 ${count - 1}); do head -c ${bytes} /dev/urandom >"\${1%/*}/part$n"; done`;
  plan.comparators = [
    {
      id: "writer",
      declared_engine: "bash",
      mode: "execute",
      analysis_inputs: [],
      tool: { executable: { path: "/bin/bash" }, version_argv: ["--version"] },
      argv: ["-c", { literal: script }, "writer", "${output:callset}"],
      outputs: { callset: "calls/calls.vcf", ...Object.fromEntries(names.map((name) => [name, `calls/${name}`])) },
    },
  ];
  delete plan.gate;
  writeFileSync(join(cwd, "benchlock/plan.json"), JSON.stringify(plan));
  run([...BENCHLOCK, "pin", "benchlock/plan.json", "--isolation", "none"], cwd);
  run([...BENCHLOCK, "execute", "benchlock/plan.json", "--out", "evidence", "--isolation", "none"], cwd);
  run("cp -al evidence bag && bagit.py --quiet --sha256 bag", cwd);
  return cwd;
}

// bagit's workers fail to start under Python 3.14's default method, so it is given the earlier default.
const BAGIT = [
  run('head -n 1 "$(command -v bagit.py)"').slice("#!".length).trim(),
  "-c",
  "import bagit, multiprocessing; multiprocessing.set_start_method('fork'); bagit.main()",
];

const CONTENDERS = [
  { name: "benchlock verify", command: [...BENCHLOCK, "verify", "evidence"] },
  { name: "sha256sum -c", command: "cd evidence && sha256sum --quiet -c SHA256SUMS" },
  {
    name: "bagit.py --validate --processes 2",
    command: [...BAGIT, "--quiet", "--validate", "--processes", "2", "bag"],
  },
];

export default function (folder) {
  compare("verify: 2 GiB in four files", CONTENDERS, {
    cwd: evidence(join(folder, "large"), 4, 512 << 20),
    rounds: 3,
    target: "5x faster than sha256sum, and level with bagit",
  });
  compare("verify: 1,000 files of 1 MiB", CONTENDERS, {
    cwd: evidence(join(folder, "many"), 1000, 1 << 20),
    rounds: 3,
  });
}
