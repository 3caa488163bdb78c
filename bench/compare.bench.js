import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeDiploid } from "./support/diploid.js";
import { BENCHLOCK, compare, onPath } from "./support/measure.js";
import { writeStrata } from "./support/strata.js";

const [SAMPLES, STRATA, INTERVALS] = [7, 180, 10e6];

/** Each sample has files of its own, so that none is read once for all. */
function writeSheet(folder, genome) {
  const lines = Array.from({ length: SAMPLES }, (_, at) => {
    for (const side of ["truth", "query"])
      copyFileSync(join(genome, `${side}.vcf.gz`), join(folder, `${at}.${side}.vcf.gz`));
    return `S${at},${at}.truth.vcf.gz,${join(genome, "regions.bed")},calls,${at}.query.vcf.gz\n`;
  });
  writeFileSync(join(folder, "sheet.csv"), `sample,truth,regions,callset,query\n${lines.join("")}`);
  return join(folder, "sheet.csv");
}

export default function (folder) {
  const cwd = writeDiploid(folder, 300);
  const [out, sdf] = [join(folder, "out"), join(folder, "ref.sdf")];
  const before = () => [out, sdf].map((path) => rmSync(path, { recursive: true, force: true }));
  const comparing = (name, ...flags) => ({
    name: `benchlock compare${name}`,
    command: [...BENCHLOCK, "compare", "--reference", "ref.fa", ...flags, "--min", "snv:recall=0.5", "--out", out],
    before,
  });
  const files = ["--truth", "truth.vcf.gz", "--regions", "regions.bed", "--query", "query.vcf.gz"];
  const one = comparing("", ...files);
  const rtg = `rtg format -o "${sdf}" ref.fa; rtg vcfeval -b truth.vcf.gz -c query.vcf.gz -e regions.bed -t "${sdf}" -o "${out}" --ref-overlap -T 2`;
  const peers = onPath("rtg") ? [{ name: "rtg format, then rtg vcfeval", command: rtg, before, once: true }] : [];

  compare("From files to a verdict on a made-up genome: 3 Gb, 5 million records a side", [one, ...peers], {
    ...{ cwd, rounds: 3 },
    target: "5x faster than rtg, with hashing and the report",
  });
  const study = { ...comparing(" --samples", "--samples", writeSheet(folder, cwd)), once: true };
  compare(`${SAMPLES} such samples`, [one, study], {
    ...{ cwd, rounds: 1 },
    target: "at most seven times one, in the memory of two",
  });
  const stratified = comparing(" --strata", ...files, "--strata", writeStrata(cwd, STRATA, INTERVALS));
  compare(`${STRATA} gzipped stratifications, with 10 million intervals in all`, [one, stratified], {
    ...{ cwd, rounds: 3 },
    target: "at most 1.5x the time of none",
  });
}
