import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeDiploid } from "./support/diploid.js";
import { writeFasta } from "./support/genome.js";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { pinnedPlan } from "./support/plan.js";
import { writeStrata } from "./support/strata.js";

/** The gigabyte is an index of the truth, which is sealed and opened like the truth but never parsed. */
const LARGE = "truth.vcf.idx";

export default function lockbox(cwd) {
  largeFile(cwd);
  const genome = writeDiploid(cwd, 30);
  const sizes = [18, 180].map((count) => stratified(join(cwd, `${count}-strata`), genome, count));
  compare("Evaluating 500,000 variants, with 5,500 intervals for each stratification", sizes, {
    ...{ cwd, rounds: 3 },
    target: "ten times the strata in far less than ten times the time",
  });
}

/** Freezes a sealed plan, and returns its `evaluate`, which starts from an unspent ledger each time. */
function evaluation(name, cwd, plan) {
  const [frozen, identity, ledger, out] = ["frozen", "key", "ledger", "out"].map((file) => join(cwd, file));
  run([...BENCHLOCK, "freeze", plan, "--out", frozen], cwd);
  const unspent = readFileSync(ledger);
  const flags = ["--frozen", frozen, "--identity", identity, "--ledger", ledger, "--out", out];
  return {
    name,
    command: [...BENCHLOCK, "evaluate", join(cwd, plan), ...flags],
    before() {
      rmSync(out, { recursive: true, force: true });
      writeFileSync(ledger, unspent);
    },
  };
}

function sealing(cwd, plan) {
  const recipient = run("age-keygen -o key; age-keygen -y key", cwd).trim();
  const flags = ["--recipient", recipient, "--ledger", "ledger", "--max-openings", "9"];
  return { recipient, seal: [...BENCHLOCK, "seal", plan, ...flags] };
}

function stratified(cwd, genome, count) {
  mkdirSync(cwd);
  for (const name of ["ref.fa", "ref.fa.fai", "truth.vcf.gz", "query.vcf.gz", "regions.bed"])
    symlinkSync(join(genome, name), join(cwd, name));
  const files = "--reference ref.fa --truth truth.vcf.gz --regions regions.bed --query query.vcf.gz".split(" ");
  run([...BENCHLOCK, "init", ".", ...files, "--strata", writeStrata(cwd, count, 5500 * count)], cwd);
  run(sealing(cwd, "benchlock/plan.json").seal, cwd);
  run("rm truth.vcf.gz regions.bed strata-*/*.gz strata-*/*.tsv", cwd);
  return evaluation(`benchlock evaluate, ${count} stratifications`, cwd, "benchlock/plan.json");
}

function largeFile(cwd) {
  const remove = (pattern) => () => {
    for (const name of readdirSync(cwd)) if (pattern.test(name)) rmSync(join(cwd, name), { recursive: true });
  };
  writeFasta(join(cwd, "ref.fa"), [["chr1", 1000]]);
  const beds = { confident: "confident.bed", callable: "callable.bed", effective: "effective.bed" };
  for (const name of Object.values(beds)) writeFileSync(join(cwd, name), `# ${name}\nchr1\t0\t1000\n`);
  run(`head -c 1000000000 /dev/urandom > ${LARGE}`, cwd);
  pinnedPlan(cwd, { reference: "ref.fa", ...beds });
  const { recipient, seal } = sealing(cwd, "plan.json");
  const target = "under 200 MB";

  const encrypt = `age -r ${recipient} -o peer ${LARGE}`;
  compare(
    "Sealing 1 GB",
    [
      { name: "benchlock seal", command: seal, before: remove(/\.age$/) },
      { name: "age", command: encrypt, before: remove(/^peer$/) },
      {
        name: "age, and openssl dgst of both files",
        command: `${encrypt}; openssl dgst -sha256 ${LARGE} peer`,
        before: remove(/^peer$/),
      },
    ],
    { cwd, rounds: 3, target },
  );

  remove(/^(truth\.vcf(\.idx)?|confident\.bed|effective\.bed|peer)$/)();
  const decrypt = `age -d -i key -o peer ${LARGE}.age`;
  compare(
    "Opening 1 GB",
    [
      evaluation("benchlock evaluate", cwd, "plan.json"),
      { name: "age", command: `${decrypt}; rm peer` },
      {
        name: "age, and openssl dgst of both files",
        command: `${decrypt}; openssl dgst -sha256 ${LARGE}.age peer; rm peer`,
      },
    ],
    { cwd, rounds: 3, target },
  );
}
