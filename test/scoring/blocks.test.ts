import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BlockWriter, gatherContig, unpack } from "../../src/scoring/reading/blocks.ts";
import { infoOf, lettersAt, reach, spell } from "../../src/scoring/reading/spellings.ts";
import { codesFrom } from "../support/host.ts";
import { score, vcfOf } from "../support/scoring.ts";

function write(entries) {
  const writer = new BlockWriter();
  for (const { contig, position, ref = "A", alt = "C", flags = 0, reached = 0, info = "", rank, note } of entries) {
    const list = writer.listFor(contig);
    const { spellings, details, count } = list;
    const long = (ref + alt + info).length > 2 || reached > 0;
    const code = long
      ? spellings.reserve(ref.length, alt.length, reached, info.length)
      : (ref.charCodeAt(0) << 8) | alt.charCodeAt(0);
    if (long) spellings.letters.set(Buffer.from(ref + alt + info), lettersAt(spellings, code));
    list.add(position, code, flags);
    if (rank !== undefined) details.rank(count, rank);
    if (note === undefined) continue;
    details.note(count, details.textLength);
    details.write(Buffer.from(note), 0, note.length, 0x0a);
  }
  writer.seal();
  return writer.contigs;
}

function entriesOf(contig, { count, positions, codes, flags, origins, spellings, details }) {
  const text = Buffer.from(details.text);
  return Array.from({ length: count }, (_, at) => {
    const [ref, alt] = spell(spellings, codes[at]);
    const start = details.notes[origins[at]];
    return {
      ...{ contig, position: positions[at], ref, alt, flags: flags[at] },
      ...{ reached: reach(spellings, codes[at]), info: infoOf(spellings, codes[at]) },
      rank: details.ranks[origins[at]],
      note: start === undefined ? undefined : text.toString("latin1", start, text.indexOf("\n", start)),
    };
  });
}

describe("packed blocks", () => {
  const bases = fc.oneof(
    fc.constantFrom(..."ACGTN"),
    fc.nat(99).map((times) => "GT".repeat(times + 1)),
  );
  const entry = fc.record(
    {
      contig: fc.constantFrom("a", "b", "c"),
      position: fc.oneof(fc.nat(300), fc.nat(2 ** 31 - 1)),
      ref: bases,
      alt: bases,
      flags: fc.nat(0xffff),
      reached: fc.oneof(fc.constant(0), fc.nat(2 ** 32 - 1)),
      info: fc.constantFrom("", "SVTYPE=DEL"),
      rank: fc.float(),
      note: fc.nat(999).map((times) => "0/1\t".repeat(times + 1)),
    },
    { noNullPrototype: true },
  );

  it("give back every entry as it was, in any order and of any size", () =>
    fc.assert(
      fc.property(fc.array(entry, { maxLength: 40, size: "max" }), (entries) => {
        const read = [...write(entries)].flatMap(([contig, pieces]) => entriesOf(contig, unpack(pieces)));
        const contigs = [...new Set(entries.map(({ contig }) => contig))];
        expect(read).toEqual(contigs.flatMap((name) => entries.filter(({ contig }) => contig === name)));
      }),
    ));

  it.each([
    [30, 140_000],
    [1000, 140_000],
  ])("gather each of %i interleaved contigs from several blocks, in order of position", (contigs, length) => {
    const entries = Array.from({ length }, (_, at) => ({
      contig: `c${at % contigs}`,
      position: length - at,
      ref: "A",
      alt: at % 7 ? "C" : "AGT",
      flags: 0,
      reached: 0,
      info: "",
      rank: at,
      note: `${at}`,
    }));
    const written = write(entries);
    expect(written.size).toBe(contigs);
    expect(written.get("c1").length).toBeGreaterThan(1);
    expect(entriesOf("c1", gatherContig(written.get("c1")))).toEqual(
      entries.filter(({ contig }) => contig === "c1").reverse(),
    );
  });

  it("do not keep a record that is refused midway from being reported", async () => {
    const query = (qual) => vcfOf(["c 1 G A", "c 2 T C"]).replace("\tC\t.", `\tC\t${qual}`);
    expect(await codesFrom(() => score({ query: query("28,5") }))).toEqual(["vcf_decimal_comma"]);
    expect((await score({ query: query("28.5") })).counts()).toEqual([0, 2, 0]);
  });

  it("hold a sorted file's SNVs in four bytes each", () => {
    const [{ block }] = write(Array.from({ length: 1000 }, (_, at) => ({ contig: "c", position: 1000 * at }))).get("c");
    expect(block.length).toBeLessThan(4010);
  });
});
