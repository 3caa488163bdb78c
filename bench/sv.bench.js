import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { writeSvs } from "./support/svs.js";

const SCORE = [
  ...BENCHLOCK,
  ..."score --match sv --truth truth.vcf.gz --query query.vcf.gz --reference ref.fa".split(" "),
];
const TRUVARI = "truvari bench --passonly --dup-to-ins -b truth.vcf.gz -c query.vcf.gz -f ref.fa -o truvari";

export default function (cwd) {
  writeSvs(cwd, { records: 30_000, contigs: 20 });
  const remove =
    (...names) =>
    () => {
      for (const name of names) rmSync(join(cwd, name), { recursive: true, force: true });
    };
  const hasTruvari = run("command -v truvari || true", cwd) !== "";
  compare(
    "30,000 structural variants on each side",
    [
      // truvari always writes each record's outcome, so this is the contender to hold against it.
      {
        name: "benchlock score, with outcomes and the annotated VCF",
        command: [...SCORE, "--outcomes", "outcomes.tsv", "--annotated", "annotated.vcf.gz"],
        before: remove("outcomes.tsv", "annotated.vcf.gz"),
      },
      { name: "benchlock score", command: SCORE },
      ...(hasTruvari ? [{ name: "truvari bench", command: TRUVARI, before: remove("truvari") }] : []),
    ],
    { cwd, rounds: 3, target: "3x faster than truvari" },
  );
  const [{ tp, fp, fn }] = JSON.parse(run([...SCORE, "--json"], cwd)).rows;
  const theirs = hasTruvari && JSON.parse(readFileSync(join(cwd, "truvari", "summary.json"), "utf8"));
  console.log(`  TP, FP, FN: ${[tp, fp, fn]}`);
  console.log(theirs ? `  truvari's:  ${[theirs["TP-base"], theirs.FP, theirs.FN]}` : "  truvari is not on PATH.");
}
