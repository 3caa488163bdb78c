import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { scanBed } from "../../src/formats/bed.ts";
import { contigProblems, proofProblems } from "../../src/formats/bed-proof.ts";
import { IntervalBuilder } from "../../src/formats/interval-builder.ts";
import { countBases, intersect, overlaps } from "../../src/formats/regions.ts";
import { tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const CLEAN = "chr1\t0\t10\nchr1\t20\t30\nchr2\t5\t6\n";

const scan = (content, name = "a.bed") => scanBed(testHost(), join(tempFolder({ [name]: content }), name));
const rowsOf = (regions) =>
  [...regions].flatMap(([contig, edges]) =>
    [...edges].flatMap((start, at) => (at % 2 ? [] : [[contig, start, edges[at + 1]]])),
  );
const textOf = (rows) => rows.map((row) => `${row.join("\t")}\n`).join("");
const sortedText = (regions) => textOf(rowsOf(regions).sort((a, b) => a[0].localeCompare(b[0])));

describe("a BED", () => {
  it.each([
    ["clean", CLEAN],
    ["headed", `browser position chr1:1-9\ntrack name="a b"\n#chr1\t0\t99\n# 1 2\nchrom\tstart\tend\n${CLEAN}`],
    ["spaced out with blank lines", `\n${CLEAN.replaceAll("\n", "\n \t\n")}`],
    ["saved on Windows", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["written with spaces", CLEAN.replaceAll("\t", " ")],
    ["aligned with spaces and tabs", "  chr1   0\t10 \nchr1\t20 30\nchr2\t5\t6 a gene\n"],
    ["given extra columns", CLEAN.replaceAll("\n", "\tgène 1\t0\t+\r\n")],
    ["missing its final newline", CLEAN.trim()],
    ["unsorted and overlapping", "chr1\t25\t30\nchr2\t5\t6\nchr1\t4\t10\nchr1\t20\t25\nchr1\t0\t6\nchr1\t1\t2\n"],
    ["holding zero-length intervals", `chr1\t15\t15\n${CLEAN}chr3\t5\t5\n`],
    ["gzipped", gzipSync(CLEAN)],
  ])("covers the same bases when %s", async (_, content) => {
    const { regions, problems, hashed } = await scan(content);
    expect([textOf(rowsOf(regions)), problems, hashed.sha256]).toEqual([CLEAN, [], sha256(content)]);
  });

  it.each([
    ["chr1\t9\t3", "bed_start_after_end", "lower coordinate"],
    ["chr1\t-1\t3", "bed_syntax", "whole numbers"],
    ["chr1\t1\t3.5", "bed_syntax", "whole numbers"],
    ["chr1\t1\t2,000", "bed_syntax", "whole numbers"],
    ["chr1\t1 500\t2 000", "bed_syntax", "whole numbers"],
    ["chr1\t1\t2 000", "bed_syntax", "whole numbers"],
    ["chr1\t0\t1e+05", "bed_syntax", "exponent"],
    ["chr1\t7", "bed_syntax", "three columns"],
    ["chr1,1,3", "bed_syntax", "tabs"],
    ["chr1:1-3", "bed_syntax", "counts from 0"],
    ["@HD\tVN:1.6", "bed_syntax", "Picard"],
  ])("is refused at each line like %j", async (bad, code, fix) => {
    const { problems, path } = await scan(`# head\n${bad}\n${CLEAN}${bad}`);
    expect(problems).toMatchObject(
      [2, 6].map((line) => ({ code, line, file: path, hint: expect.stringContaining(fix) })),
    );
  });

  it("never wraps a coordinate round", async () => {
    expect(countBases((await scan("c\t0\t4294967295")).regions)).toBe(4294967295);
    expect((await scan("c\t0\t4294967297")).problems).toMatchObject([{ code: "bed_syntax" }]);
  });

  it("does not take records after a lone carriage return for extra columns", async () => {
    expect((await scan(`${CLEAN}c\t1\t2\tx\rc\t5\t6\tx\n`)).problems).toMatchObject([{ code: "line_endings" }]);
  });

  it("is given up on, but hashed whole, when it is not a BED", async () => {
    const content = "not a BED\n".repeat(100_000);
    const { problems, hashed } = await scan(content);
    expect([problems.length, hashed.sha256]).toEqual([20, sha256(content)]);
  });

  it("keeps contigs apart when their names hash alike", async () => {
    const text = "Aa\t0\t1\nBB\t2\t3\nAa\t4\t5\n";
    expect(sortedText((await scan(text)).regions)).toBe("Aa\t0\t1\nAa\t4\t5\nBB\t2\t3\n");
  });

  it("takes no more memory for endless repeats", () => {
    const builder = new IntervalBuilder();
    for (let index = 0; index < 5_000_000; index++) builder.add(10 * (index % 3), 10 * (index % 3) + 5);
    const intervals = builder.finish();
    expect([...intervals]).toEqual([0, 5, 10, 15, 20, 25]);
    expect(intervals.buffer.byteLength).toBeLessThanOrEqual(2 ** 24);
  });
});

describe("a BED against the reference", () => {
  const check = async (text, contigs) => contigProblems(await scan(text), new Map(Object.entries(contigs)));

  it("may reach a contig's end and no further", async () => {
    expect(await check(CLEAN, { chr1: 30, chr2: 6 })).toEqual([]);
    expect(await check(CLEAN, { chr1: 29, chr2: 6 })).toMatchObject([{ code: "bed_past_contig_end", line: 2 }]);
  });

  it("shows both spellings of a contig", async () => {
    expect(await check(`#\n${CLEAN}`, { 1: 30, 2: 6 })).toMatchObject([
      { code: "bed_unknown_contig", line: 2, message: 'The reference lacks "chr1", "chr2". It calls "chr1" "1".' },
    ]);
  });
});

describe("the BED proof", () => {
  const prove = async (effective, ...sources) =>
    proofProblems(await scan(effective), await Promise.all(sources.map((text, index) => scan(text, `${index}.bed`))));

  it("shows the first differing intervals", async () => {
    expect(await prove("c 7 9\nc 5 7", "c 0 9", "c 5 20")).toEqual([]);
    const [{ code, message }] = await prove("c 6 12", "c 0 9", "c 5 20");
    expect(code).toBe("bed_not_intersection");
    expect(message).toMatch(/has 3 bases outside.*c 9 12.\nIt lacks 1 base .*c 5 6.$/);
  });

  it("says when bedtools' widening of a zero-length interval is the cause", async () => {
    const [{ message }] = await prove("c 0 2\nc 4 6", "c 0 9", "c 0 2\nc 5 5");
    expect(message).toContain('"1.bed" has a zero-length interval');
  });

  it("never passes an empty comparison", async () => {
    expect(await prove("", "1 0 9", "chr1 0 9")).toMatchObject([
      { code: "bed_empty_intersection", message: expect.stringMatching(/names "1".\n.*names "chr1"/) },
    ]);
  });
});

const CONTIGS = ["a", "b", "c"];
const rows = (shortest) =>
  fc.array(
    fc
      .tuple(fc.constantFrom(...CONTIGS), fc.nat(60), fc.integer({ min: shortest, max: 25 }))
      .map(([contig, start, length]) => [contig, start, start + length]),
    { minLength: 1, maxLength: 25, size: "max" },
  );
const threeBeds = (shortest) => fc.tuple(rows(shortest), rows(shortest), rows(shortest));
const scanAll = (beds) => Promise.all(beds.map((bed) => scan(textOf(bed))));

describe("on random BEDs", () => {
  it("the proof accepts exactly the bases that a per-base oracle finds", async () => {
    const bases = CONTIGS.flatMap((contig) => Array.from({ length: 90 }, (_, at) => [contig, at, at + 1]));
    const property = fc.asyncProperty(threeBeds(0), fc.constantFrom(...bases), async (beds, flipped) => {
      const shared = ([contig, at]) =>
        beds.every((bed) => bed.some(([c, start, end]) => c === contig && start <= at && at < end));
      const sources = await scanAll(beds);
      const regions = intersect(sources.map((bed) => bed.regions));
      const expected = bases.filter(shared);
      expect(bases.filter(([contig, start, end]) => overlaps(regions.get(contig), start, end))).toEqual(expected);
      const [right, wrong] = await scanAll([expected, bases.filter((base) => shared(base) !== (base === flipped))]);
      expect(proofProblems(right, sources)).toHaveLength(expected.length > 0 ? 0 : 1);
      expect(proofProblems(wrong, sources)).toHaveLength(1);
    });
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });
});

describeWith(["bedtools"], "on random BEDs", () => {
  it("the intersection is the one that bedtools writes", async () => {
    const script =
      'bedtools intersect -a "$0" -b "$1" | bedtools intersect -a - -b "$2" | sort -k1,1 -k2,2n | bedtools merge';
    const property = fc.asyncProperty(threeBeds(1), async (beds) => {
      const sources = await scanAll(beds);
      const { stdout } = execaSync("sh", ["-c", script, ...sources.map(({ path }) => path)]);
      expect(sortedText(intersect(sources.map((bed) => bed.regions))).trim()).toBe(stdout);
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
  });
});
