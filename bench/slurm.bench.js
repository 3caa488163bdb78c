import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, onPath, run } from "./support/measure.js";

const CLUSTER = join(import.meta.dirname, "..", "scripts", "test-cluster.sh");

const wdl = (runtime) => `version 1.0
workflow spread {
  input { Int n }
  scatter (i in range(n)) { call small { input: i = i } }
  output { Int done = length(small.said) }
}
task small {
  input { Int i }
  command <<< echo ~{i} > said.txt >>>
  output { Int said = read_int("said.txt") }
  runtime { ${runtime} }
}
`;

/** Cromwell with its limit on submissions lifted, and no container. */
const CROMWELL = `include required(classpath("application"))
system.job-rate-control { jobs = 10000, per = 1 second }
backend.default = slurm
backend.providers.slurm {
  actor-factory = "cromwell.backend.impl.sfs.config.ConfigBackendLifecycleActorFactory"
  config {
    submit = "sbatch -J \${job_name} -D \${cwd} -o \${out} -e \${err} --wrap '/bin/bash \${script}'"
    kill = "scancel \${job_id}"
    check-alive = "squeue -j \${job_id}"
    job-id-regex = "Submitted batch job (\\\\d+).*"
    script-epilogue = ""
  }
}
`;

export default function slurm(cwd) {
  const { BENCHLOCK_TEST_IMAGE_SAMTOOLS: image, BENCHLOCK_TEST_USER: user } = process.env;
  if (!image) throw new Error("It needs the engines of scripts/test-engines.sh.");
  // A cluster of its own, whose queue holds nothing else.
  const parent = mkdtempSync("/var/tmp/benchlock-slurm-");
  chmodSync(parent, 0o755);
  const cluster = join(parent, "c");
  execFileSync(CLUSTER, ["start", cluster], { stdio: "ignore" });
  try {
    const asUser = ["setpriv", `--reuid=${user}`, `--regid=${run(["id", "-g", user]).trim()}`, "--clear-groups"];
    measure(cwd, image, user, [CLUSTER, "run", cluster, ...asUser, "env", `HOME=${cwd}`]);
  } finally {
    run([CLUSTER, "stop", cluster]);
    rmSync(parent, { recursive: true });
  }
}

function measure(cwd, image, user, inside) {
  const write = (path, value) =>
    writeFileSync(join(cwd, path), typeof value === "string" ? value : JSON.stringify(value));
  const json = (command) => JSON.parse(run([...command, "--json"], cwd));
  write("spread.wdl", wdl(`docker: "${image}"`));
  write("bare.wdl", wdl(""));
  write("cromwell.conf", CROMWELL);
  for (const n of [100, 1000]) write(`${n}.json`, { "spread.n": n });
  const { name, digest } = json([...BENCHLOCK, "bundle", "init", "spread.wdl", "--out", "spread"]);
  write("benchlock.json", {
    input_roots: ["spread"],
    runs_root: "runs",
    allowlist: [{ bundle: name, digest, images: [image] }],
  });
  run([...BENCHLOCK, "images", "pull", name, "--isolation", "apptainer"], cwd);
  run(["chown", "-R", user, cwd]);

  const scatter = (n) => {
    const request = ["spread", "--inputs", `${n}.json`, "--executor", "slurm", "--isolation", "apptainer"];
    const { plan_digest } = json([...inside, ...BENCHLOCK, "wdl", "plan", ...request]);
    return [...inside, ...BENCHLOCK, "wdl", "run", ...request, "--approve", plan_digest];
  };
  const hundred = scatter(100);
  const resumed = [...hundred, "--resume"];
  const nameFirstRun = () => resumed.push(json([...inside, ...BENCHLOCK, "runs", "list"]).runs[0].id);
  const bare =
    "for _ in {1..100}; do sbatch -Q -o /dev/null --wrap true; done; while [[ $(squeue -h) ]]; do sleep 0.1; done";
  const cromwell = [
    "env",
    "JAVA_TOOL_OPTIONS=-Dconfig.file=cromwell.conf",
    "cromwell",
    "run",
    "bare.wdl",
    "-i",
    "100.json",
  ];
  compare(
    "A scatter of small tasks on two nodes of Slurm",
    [
      { name: "benchlock, 100 tasks, under Apptainer and with evidence", command: hundred, once: true },
      { name: "benchlock, resuming that finished run", before: nameFirstRun, command: resumed, once: true },
      { name: "100 jobs of bare sbatch", command: [...inside, "bash", "-c", bare], once: true },
      ...(onPath("cromwell")
        ? [{ name: "Cromwell, 100 tasks, with no container", command: [...inside, ...cromwell], once: true }]
        : []),
      { name: "benchlock, 1,000 tasks", command: scatter(1000), once: true },
    ],
    { cwd, target: "Cromwell at least 2x; 1,000 tasks at most 10x, in flat memory; resuming under 0.2x" },
  );
}
