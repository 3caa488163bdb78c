import { pick, seeded } from "../../src/comparison/example/genome.ts";
import { score, vcfOf } from "./scoring.ts";

export function randomBases(length, seed = 1) {
  const random = seeded(seed);
  return Array.from({ length }, () => pick(random, "ACGT")).join("");
}

export const GENOME = randomBases(20_000);
export const REFERENCE = `>c\n${GENOME}\n`;

/** Records on the contig `c` of `REFERENCE`, as `vcfOf` takes them. */
export const symbolic = (type, position, size, filter = "PASS") =>
  `c ${position} N <${type}> ${filter} SVTYPE=${type};SVLEN=${size};END=${position + (type === "INS" ? 0 : size)}`;
export const deletion = (position, size) =>
  `c ${position} ${GENOME.slice(position - 1, position + size)} ${GENOME[position - 1]}`;
export const insertion = (position, bases) => `c ${position} ${GENOME[position - 1]} ${GENOME[position - 1]}${bases}`;
export const breakend = (position, alt, info = "") => `c ${position} N ${alt} PASS SVTYPE=BND${info}`;

/** A VCF of one sample, from each record and its GT. */
export const genotyped = (...pairs) =>
  vcfOf(
    pairs.map(([record, gt]) => `${record} GT ${gt}`),
    ["sample"],
  );

/** `score --match sv`. `reasons` has the side, outcome and reason of each line of the outcomes. */
export async function scoreSvs(truth, query, input) {
  const scored = await score({ match: "sv", truth, query, ...input });
  const reasons = scored.outcomes.map((line) => line.split(" ")).map((it) => `${it[5]} ${it[4]} ${it[7]}`);
  return { ...scored, reasons };
}
