// Needs the engine of scripts/test-engines.sh.
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";

const IMAGE = process.env.BENCHLOCK_TEST_IMAGE_CALLERS;
const STEPS = 20;
const HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";

export default function sandbox(cwd) {
  if (!IMAGE) throw new Error('Run eval "$(scripts/test-engines.sh start)" first.');
  const files = {
    "ref.fa": ">1\nACGTACGTAC\n",
    "truth.vcf": `${HEADER}1\t2\t.\tC\tT\t.\tPASS\t.\n`,
    "calls.vcf": HEADER,
    "all.bed": "1\t0\t10\n",
    "callable.bed": "1\t0\t9\n",
    "effective.bed": "1\t0\t9\t.\n",
    "small.bin": "reads",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  run("head -c 2G /dev/zero > large.bin", cwd);
  const before = () => rmSync(join(cwd, "out"), { recursive: true, force: true });
  const command = (verb, plan, isolation = "docker") => [
    ...BENCHLOCK,
    verb,
    plan,
    "--out",
    "out",
    "--isolation",
    isolation,
  ];

  const bare = `docker run --rm --network none ${IMAGE} /bin/true`;
  // Podman's default ulimits can be above what an engine without privileges may set.
  const controls =
    `--network none --read-only --cap-drop all --security-opt no-new-privileges --user 65532 --log-driver none
    --cpus 1 --memory 1g --pids-limit 8192 --ulimit nofile=1024 --ulimit nproc=8192`.replace("\n", "");
  const repeated = (line) => `for i in {1..${STEPS}}; do ${line}; done`;
  compare(
    `${STEPS} steps in an image: a whole run, with its probes, version command and evidence`,
    [
      { name: `docker run --rm --network none, ${STEPS} times`, command: repeated(bare) },
      {
        name: "benchlock execute, Docker",
        command: command("execute", pinned(cwd, "steps", "small.bin", STEPS, IMAGE)),
        before,
      },
      {
        name: `podman run --rm with the same controls, ${STEPS} times`,
        command: repeated(`podman run --rm ${controls} ${IMAGE} /bin/true`),
      },
      { name: "benchlock execute, Podman", command: command("execute", "steps.json", "podman"), before },
      {
        name: "benchlock execute, bubblewrap, no image",
        command: command("execute", pinned(cwd, "host", "small.bin", STEPS), "bubblewrap"),
        before,
      },
    ],
    { cwd, rounds: 3, target: "a step costs at most 1.3x a bare run of its engine" },
  );

  const [small, large] = [pinned(cwd, "small", "small.bin", 2), pinned(cwd, "large", "large.bin", 2)];
  compare(
    "dry-run, with and without Docker's probes and version command",
    [
      { name: "2 GiB, no sandbox", command: command("dry-run", large, "none"), before },
      { name: "2 GiB, Docker", command: command("dry-run", large), before },
      { name: "5 B, no sandbox", command: command("dry-run", small, "none"), before },
      { name: "5 B, Docker", command: command("dry-run", small), before },
    ],
    { cwd, rounds: 3, target: "Docker adds less to the large run, where its probes overlap with hashing" },
  );

  before();
  const began = Date.now() / 1000;
  const { plan_digest } = JSON.parse(run([...command("dry-run", large), "--json"], cwd));
  const window = `--since ${began} --until ${Date.now() / 1000} --filter label=benchlock.plan=${plan_digest}`;
  const times = (event) =>
    run(`docker events ${window} --filter event=${event} --format '{{.TimeNano}}'`, cwd)
      .split("\n")
      .map((time) => (time / 1e9 - began).toFixed(2));
  console.log(
    `  In one 2 GiB run the probes ended at ${times("die")[0]} s, and the step that waits for the hashes began at ${times("create")[1]} s.`,
  );

  console.log("\nBytes that a sandboxed run reads, over the size of its input\n  target: 2, however many steps it has");
  for (const [steps, plan] of [
    [2, large],
    [8, pinned(cwd, "many", "large.bin", 8)],
  ]) {
    before();
    // A shell's counters take in those of the children that it has waited for.
    const io = run(["bash", "-ec", '"$@" >/dev/null; cat /proc/$$/io; true', "bash", ...command("execute", plan)], cwd);
    const reads = Number(/^rchar: (\d+)/m.exec(io)[1]) / statSync(join(cwd, "large.bin")).size;
    console.log(`  ${reads.toFixed(2).padStart(8)}x  with ${steps} steps`);
  }
}

/** Writes and pins a plan whose caller has `steps` steps that do next to nothing. Returns its file's name. */
function pinned(cwd, name, reads, steps, image) {
  const paths = {
    reference: "ref.fa",
    truth: "truth.vcf",
    confident: "all.bed",
    callable: "callable.bed",
    effective: "effective.bed",
    calls: "calls.vcf",
    reads,
  };
  const plan = {
    schema: "benchlock.plan.v1",
    run_id: name,
    assembly: "tiny",
    analysis_policy: {
      truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
      independence: "external_lockbox_and_operator_independence_required_not_enforced",
      callability_mode: "shared_effective_bed_all_callsets",
      callset_selection: "operator_prespecified_not_interpreted_by_harness",
    },
    inputs: Object.fromEntries(Object.entries(paths).map(([id, path]) => [id, { path }])),
    bindings: {
      reference_fasta: "reference",
      truth_vcf: "truth",
      confident_bed: "confident",
      callable_bed: "callable",
      effective_bed: "effective",
    },
    comparators: [
      {
        id: "head",
        declared_engine: "head",
        mode: "execute",
        analysis_inputs: ["reads", "calls"],
        tool: { image, executable: { path: "/usr/bin/head" }, version_argv: ["--version"] },
        steps: Array.from({ length: steps }, (_, index) =>
          index < steps - 1
            ? { argv: ["-c", "1", "${input:reads}"] }
            : { argv: ["-n", "2", "${input:calls}"], stdout: "callset" },
        ),
        outputs: { callset: "calls/head.vcf" },
      },
    ],
    evaluation: { builtin: "allele-match" },
  };
  writeFileSync(join(cwd, `${name}.json`), JSON.stringify(plan));
  run([...BENCHLOCK, "pin", `${name}.json`], cwd);
  return `${name}.json`;
}
