import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pick, seeded } from "../../src/comparison/example/genome.ts";
import { orderByPosition } from "../../src/scoring/reading/order.ts";
import { succeed } from "../support/cli.ts";
import { readText, tempFolder } from "../support/files.ts";
import { score, scorePaths, vcfOf } from "../support/scoring.ts";
import { CONFORMANCE_DATA, describeWith } from "../support/tools.ts";

/** Tandem repeats end to end, and unsorted records on them with padding on either side. */
function repeats(seed, count, { substitutions }) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const bases = (length) => Array.from({ length }, () => pick(random, "ACGT")).join("");
  const sequence = Array.from({ length: count / 10 }, () => bases(1 + below(4)).repeat(1 + below(8))).join("");
  const record = () => {
    const start = below(sequence.length - 12);
    const ref = sequence.slice(start, start + 1 + below(8));
    const alt = () => {
      const [at, size] = [below(ref.length + 1), 1 + below(4)];
      const [before, after] = [ref.slice(0, at), ref.slice(at)];
      return pick(random, [
        before + bases(1) + after.slice(1),
        before + after.slice(size),
        before + sequence.slice(start + at, start + at + size) + after,
        before + bases(size) + after.slice(substitutions ? size : size + 1),
      ]);
    };
    const isSubstitution = (it) =>
      it.length === ref.length && [...it].filter((base, at) => base !== ref[at]).length > 1;
    const alts = [...new Set([alt(), alt()].slice(below(2)))].filter(
      (it) => it && it !== ref && (substitutions || !isSubstitution(it)),
    );
    return alts.length > 0 ? [`c ${start + 1} ${ref} ${alts}`] : [];
  };
  const records = () => Array.from({ length: count }, record).flat();
  return { sequence, reference: `>c\n${sequence}\n`, truth: records(), query: records() };
}

/** The rules of allele matching, on strings. */
function plainAlleles(records, sequence) {
  const alleles = records.flatMap((record) => {
    const [, written, ref, alts] = record.split(" ");
    return alts.split(",").flatMap((alt) => {
      let [position, a, b] = [Number(written), ref, alt];
      if (a.length === b.length)
        return [...a].flatMap((base, at) => (base === b[at] ? [] : [`c ${position + at} ${base} ${b[at]}`]));
      while (a.at(-1) === b.at(-1) && (position > 1 || (a.length > 1 && b.length > 1))) {
        [a, b] = [a.slice(0, -1), b.slice(0, -1)];
        if (!a || !b) [position, a, b] = [position - 1, sequence[position - 2] + a, sequence[position - 2] + b];
      }
      while (a.length > 1 && b.length > 1 && a[0] === b[0]) [position, a, b] = [position + 1, a.slice(1), b.slice(1)];
      return [`c ${position} ${a} ${b}`];
    });
  });
  return new Set(alleles);
}

describe("against plain versions", () => {
  it.each([1, 2, 3])("gives each allele the outcome that sets of strings give it (seed %i)", async (seed) => {
    const { sequence, ...sets } = repeats(seed, 3000, { substitutions: true });
    const intervals = Array.from({ length: Math.floor(sequence.length / 20) }, (_, at) => [
      at * 20,
      at * 20 + 1 + (at % 17),
    ]);
    const [truth, query] = [sets.truth, sets.query].map((records) => plainAlleles(records, sequence));
    const expected = [...new Set([...truth, ...query])]
      .filter((allele) => {
        const [, position, ref] = allele.split(" ");
        return intervals.some(([start, end]) => position - 1 < end && position - 1 + ref.length > start);
      })
      .map((allele) => `${allele} ${truth.has(allele) ? (query.has(allele) ? "TP" : "FN") : "FP"}`);
    const result = await score({ ...sets, regions: intervals.map((it) => `c\t${it.join("\t")}\n`).join("") });
    expect(result.alleles.toSorted()).toEqual(expected.toSorted());
    expect(result.counts()).toEqual(
      ["TP", "FP", "FN"].map((outcome) => expected.filter((it) => it.endsWith(outcome)).length),
    );
    expect(result.row("indel").tp).toBeGreaterThan(50);
  });

  it("orders positions as a stable sort does", () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.nat(9), fc.nat(2 ** 31 - 1)), { size: "large" }), (positions) => {
        const expected = [...positions.keys()].sort((a, b) => positions[a] - positions[b]);
        expect([...orderByPosition(Int32Array.from(positions), positions.length)]).toEqual(expected);
      }),
    );
  });
});

describeWith(["bcftools"], "against bcftools norm and isec", () => {
  it.each([11, 12, 13])("agrees on every allele of random variants in repeats (seed %i)", async (seed) => {
    const { reference, truth, query } = repeats(seed, 5000, { substitutions: false });
    const file = (records) => vcfOf(records, [], ["##contig=<ID=c>"]);
    const cwd = tempFolder({ "ref.fa": reference, "truth.vcf": file(truth), "query.vcf": file(query) });
    const script = `for set in truth query; do
        bcftools norm -m -any -f ref.fa $set.vcf | bcftools sort -T sorting -Oz -o $set.gz && bcftools index $set.gz
      done; bcftools isec -c none -n +1 truth.gz query.gz`;
    const { stdout } = await execa({ cwd })`bash -eo pipefail -c ${script}`;
    const sides = new Map();
    // isec pairs duplicates one to one, so an allele is on a side when any of its lines is.
    for (const [, allele, side] of stdout.replaceAll("\t", " ").matchAll(/^(.*) (\d\d)$/gm))
      sides.set(allele, (sides.get(allele) ?? 0) | Number.parseInt(side, 2));
    const result = await score({ reference, truth, query });
    expect(result.alleles.toSorted()).toEqual(
      [...sides].map(([allele, side]) => `${allele} ${["", "FP", "FN", "TP"][side]}`).sort(),
    );
    expect(result.row("indel").tp).toBeGreaterThan(100);
  });
});

describeWith(["freebayes", "dpkg"], "on NA12878", () => {
  it("finds all 14 Genome in a Bottle variants in FreeBayes's calls", async () => {
    const tiny = dirname(
      (await execa`dpkg -L freebayes`).stdout.split("\n").find((path) => path.endsWith("tiny/q.fa")),
    );
    const [reference, calls] = [join(tiny, "q.fa"), join(tempFolder(), "calls.vcf")];
    await execa`freebayes -f ${reference} -v ${calls} ${join(tiny, "NA12878.chr22.tiny.bam")}`;
    const result = await scorePaths({ truth: [join(tiny, "NA12878.chr22.tiny.giab.vcf")], query: [calls], reference });
    expect(readText(calls)).toContain("1817\t.\tGCCC\tACCT");
    expect(result.row("snv")).toMatchObject({ tp: 14, fn: 0, recall: 1 });
  });
});

describeWith([{ "the conformance data": CONFORMANCE_DATA }], "on published data", () => {
  it("reproduces som.py's counts and intervals", async () => {
    const args = ["--truth", "PG_admix_truth_grch38_snvs.vcf.gz", "--query", "strelka_grch38_admix_pass_snvs.vcf.gz"];
    const { rows } = await succeed(["score", ...args, "--any-alt", "--regions", "FP_admix_grch38.bed.gz"], {
      cwd: join(CONFORMANCE_DATA, "sompy"),
    });
    const published = {
      recall: 0.871309,
      recall_low: 0.865982,
      recall_high: 0.876498,
      precision: 0.995162,
      precision_low: 0.993889,
      precision_high: 0.996224,
    };
    expect(rows[0]).toMatchObject({ type: "snv", stratum: "all", tp: 13_575, fp: 66, fn: 2005 });
    for (const [field, value] of Object.entries(published)) expect(rows[0][field]).toBeCloseTo(value, 6);
  });

  it("reads every record of the VCF specification's valid files", async () => {
    const folder = join(CONFORMANCE_DATA, "vcf-valid");
    const files = readdirSync(folder)
      .filter((name) => name.endsWith(".vcf"))
      .map((name) => join(folder, name));
    expect(files.length).toBeGreaterThan(20);
    for (const file of files) {
      const sample = readText(file).includes("HG00097") ? "HG00097" : undefined;
      const result = await scorePaths({ truth: [file], query: [file], sample, any_alt: true });
      expect([file, result.truth.records, result.counts().slice(1)]).toEqual([
        file,
        readText(file).match(/^[^#\n]/gm)?.length ?? 0,
        [0, 0],
      ]);
    }
  });
});
