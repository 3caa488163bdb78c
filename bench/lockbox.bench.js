import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeFasta } from "./support/genome.js";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { pinnedPlan } from "./support/plan.js";

/** The gigabyte is an index of the truth, which is sealed and opened like the truth but never parsed. */
const LARGE = "truth.vcf.idx";

export default function lockbox(cwd) {
  const remove = (pattern) => () => {
    for (const name of readdirSync(cwd)) if (pattern.test(name)) rmSync(join(cwd, name), { recursive: true });
  };
  writeFasta(join(cwd, "ref.fa"), [["chr1", 1000]]);
  const beds = { confident: "confident.bed", callable: "callable.bed", effective: "effective.bed" };
  for (const name of Object.values(beds)) writeFileSync(join(cwd, name), `# ${name}\nchr1\t0\t1000\n`);
  run(`head -c 1000000000 /dev/urandom > ${LARGE}; age-keygen -o key`, cwd);
  pinnedPlan(cwd, { reference: "ref.fa", ...beds });
  const recipient = run(["age-keygen", "-y", "key"], cwd).trim();
  const target = "under 200 MB";

  const seal = [
    ...BENCHLOCK,
    "seal",
    "plan.json",
    "--recipient",
    recipient,
    "--ledger",
    "ledger",
    "--max-openings",
    "9",
  ];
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
  run([...BENCHLOCK, "freeze", "plan.json", "--out", "frozen"], cwd);
  const unspent = readFileSync(join(cwd, "ledger"));
  const decrypt = `age -d -i key -o peer ${LARGE}.age`;
  compare(
    "Opening 1 GB",
    [
      {
        name: "benchlock evaluate",
        command: [
          ...BENCHLOCK,
          ..."evaluate plan.json --frozen frozen --identity key --ledger ledger --out out".split(" "),
        ],
        before() {
          remove(/^out$/)();
          writeFileSync(join(cwd, "ledger"), unspent);
        },
      },
      { name: "age", command: `${decrypt}; rm peer` },
      {
        name: "age, and openssl dgst of both files",
        command: `${decrypt}; openssl dgst -sha256 ${LARGE}.age peer; rm peer`,
      },
    ],
    { cwd, rounds: 3, target },
  );
}
