import { describe, expect, it } from "vitest";
import {
  breakend,
  deletion,
  GENOME,
  insertion,
  REFERENCE,
  randomBases,
  scoreSvs,
  symbolic,
} from "../../support/svs.ts";

const reference = REFERENCE;
const DEL = symbolic("DEL", 1000, 100);
const BND = breakend(1000, "N[d:5000[");
const INSERTED = randomBases(600, 2);
const reverseComplement = (bases) => [...bases].reduce((sum, base) => "TGCA"["ACGT".indexOf(base)] + sum, "");
const inversion = (alt) => `c 1000 ${GENOME.slice(999, 1100)} ${alt} PASS SVTYPE=INV`;

/** The outcome and the reason of one truth record, given one call. */
async function verdict(truth, call, options) {
  const { reasons } = await scoreSvs([truth], [call], options);
  return reasons.find((it) => it.startsWith("truth")).slice("truth ".length);
}

describe("two structural variants", () => {
  it.each([
    ["type", DEL, DEL, symbolic("INV", 1000, 100), "wrong_type", { typeignore: true }],
    ["size", DEL, symbolic("DEL", 1000, 70), symbolic("DEL", 1000, 69), "wrong_size", { pctsize: 0.69 }],
    ["distance after", DEL, symbolic("DEL", 1600, 100), symbolic("DEL", 1601, 100), "too_far", { refdist: 501 }],
    ["distance before", DEL, symbolic("DEL", 400, 100), symbolic("DEL", 399, 100), "too_far", { refdist: 501 }],
    [
      "sequence",
      insertion(1000, "A".repeat(100)),
      insertion(1000, "A".repeat(40) + "C".repeat(60)),
      insertion(1000, "A".repeat(39) + "C".repeat(61)),
      "wrong_sequence",
      { pctseq: 0 },
    ],
    ["a breakend's place", BND, breakend(1199, "N[d:5000["), breakend(1200, "N[d:5000["), "too_far", { bnddist: 101 }],
    ["its mate's place", BND, breakend(1000, "N[d:4801["), breakend(1000, "N[d:4800["), "too_far", { bnddist: 101 }],
  ])("match up to a limit of %s, which an option moves", async (_, truth, within, beyond, reason, options) => {
    expect(await verdict(truth, within)).toBe("TP .");
    expect(await verdict(truth, beyond)).toBe(`FN ${reason}`);
    expect(await verdict(truth, beyond, options)).toBe("TP .");
  });

  it.each([
    ["overlap too little", DEL, symbolic("DEL", 1060, 100), { pctovl: 0.5 }, "low_overlap"],
    [
      "are a duplication and an insertion",
      symbolic("DUP:TANDEM", 1000, 100),
      symbolic("INS", 1000, 100),
      { no_dup_to_ins: true },
      "wrong_type",
    ],
    ["are a deletion and its breakend", DEL, breakend(1000, "N[c:1101["), { no_decompose: true }, "wrong_type"],
  ])("that %s match unless an option forbids it", async (_, truth, call, options, reason) => {
    expect(await verdict(truth, call)).toBe("TP .");
    expect(await verdict(truth, call, options)).toBe(`FN ${reason}`);
  });

  it("match when one is the other, rotated by the distance between them", async () => {
    const [truth, call] = [insertion(1000, INSERTED), insertion(1250, INSERTED.slice(250) + INSERTED.slice(0, 250))];
    expect(await verdict(truth, call, { pctseq: 0.99 })).toBe("TP .");
    expect(await verdict(truth, call, { pctseq: 0.99, no_roll: true })).toBe("FN wrong_sequence");
  });

  it.each([
    ["DEL", deletion(1000, 100), deletion(1300, 100)],
    ["DUP", insertion(1000, GENOME.slice(1000, 1100)), insertion(1000, INSERTED.slice(0, 100))],
    ["INV", inversion(reverseComplement(GENOME.slice(999, 1100))), inversion(INSERTED.slice(0, 101))],
  ])("have their sequences compared when the reference spells out a <%s>", async (type, same, other) => {
    const [truth, pctseq] = [symbolic(type, 1000, 100), 0.95];
    expect(await verdict(truth, same, { pctseq, reference })).toBe("TP .");
    expect(await verdict(truth, other, { pctseq, reference })).toBe("FN wrong_sequence");
    expect(await verdict(truth, other, { pctseq, reference, max_resolve: 99 })).toBe("TP .");
    expect(await verdict(truth, other, { pctseq })).toBe("TP .");
  });

  it("are not brought together by an END that the size belies", async () => {
    const far = symbolic("DEL", 9000, 100);
    expect(await verdict(far, "c 1000 N <DEL> PASS SVLEN=100;END=19000")).toBe("FN absent");
  });
});

describe("a breakend", () => {
  it.each([
    ["N[e:5000[", "wrong_mate"],
    ["N[d:9000[", "wrong_mate"],
    ["N]d:5000]", "wrong_orientation"],
    ["[d:5000[N", "wrong_orientation"],
    ["]d:5000]N", "wrong_orientation"],
  ])("N[d:5000[ is not %s", async (alt, reason) => {
    expect(await verdict(BND, breakend(1000, alt))).toBe(`FN ${reason}`);
  });

  it("may lie further off by its CIPOS and CIEND, but not anywhere", async () => {
    expect(await verdict(BND, breakend(1250, "N[d:5000[", ";CIPOS=-60,60"))).toBe("TP .");
    expect(await verdict(BND, breakend(1000, "N[d:5250[", ";CIEND=-60,60"))).toBe("TP .");
    expect(await verdict(BND, breakend(1000, "N[d:5250[", ";CIPOS=-60,60"))).toBe("FN too_far");
    expect(await verdict(BND, breakend(1000, "N[d:9000[", ";CIEND=-9000,9000"))).toBe("FN wrong_mate");
  });

  const ENDS = [
    ...[breakend(1000, "N[c:9000["), breakend(9000, "]c:1000]N"), breakend(1000, "]c:9000]N")],
    ...[breakend(9000, "N[c:1000["), breakend(1000, "N]c:9000]"), breakend(9000, "N]c:1000]")],
    ...[breakend(1000, "[c:9000[N"), breakend(9000, "[c:1000[N")],
  ];

  it.each([
    ["DEL", [0, 1]],
    ["DUP", [2, 3]],
    ["INV", [4, 5, 6, 7]],
    ["INS", []],
  ])("matches a <%s> only at the junctions that spell it", async (type, expected) => {
    const sv = symbolic(type, 1000, 8000);
    for (const judge of [(end) => verdict(sv, end, { reference }), (end) => verdict(end, sv)]) {
      const verdicts = await Promise.all(ENDS.map(judge));
      expect(verdicts.flatMap((it, index) => (it === "TP ." ? [index] : []))).toEqual(expected);
    }
  });
});

describe("among several candidates", () => {
  const [truth, query] = [[DEL], [symbolic("DEL", 990, 90), symbolic("DEL", 1001, 100), symbolic("DEL", 1050, 100)]];

  it("the best is taken, whatever the order of the file, and the rest are false", async () => {
    const { reasons, outcomes } = await scoreSvs(truth, query);
    expect(reasons).toEqual(["query FP taken", "truth TP .", "query TP .", "query FP taken"]);
    expect((await scoreSvs(truth, query.toReversed())).outcomes).toEqual(outcomes);
    expect((await scoreSvs(query, truth)).counts()).toEqual([1, 0, 2]);
  });

  it("all match under `pick: multi`", async () => {
    expect((await scoreSvs(truth, query, { pick: "multi" })).row()).toMatchObject({ tp: 1, query_tp: 3, fp: 0 });
    expect((await scoreSvs(query, truth, { pick: "multi" })).row()).toMatchObject({ tp: 3, query_tp: 1, fn: 0 });
  });

  it("the outcome names the one that came closest, with its measures", async () => {
    const { outcomes } = await scoreSvs(truth, [symbolic("INV", 1000, 100), symbolic("DEL", 1020, 60)]);
    expect(outcomes).toContain(
      "c 1000 N <DEL> FN truth sv wrong_size . . . . DEL 100 1100 1020 DEL 60 0.6000 . svtype:DEL,size:100-299",
    );
  });
});
