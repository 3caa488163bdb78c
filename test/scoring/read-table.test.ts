import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { placeOfLine, readOutcomes } from "../../src/scoring/outcomes/read-table.ts";
import { tempFolder } from "../support/files.ts";
import { score, vcfOf } from "../support/scoring.ts";

describe("a table of outcomes", () => {
  it("gives its errors and no other line, whatever letters those have", async () => {
    const lines = ["c 1 A C FN truth", "c 2 A C TP truth", "FN 3 A C TP query", "FN 4 A C FP query", "c 5 A C TP both"];
    const text = ["#CHROM POS REF ALT OUTCOME SIDE", ...lines, ""].join("\n").replaceAll(" ", "\t");
    const errors = [];
    await readOutcomes(
      { path: join(tempFolder({ table: text }), "table"), sha256: sha256(text) },
      { error: (line) => errors.push(line.replaceAll("\t", " ")) },
    );
    expect(errors).toEqual([lines[0], lines[3]]);
  });

  it.each(["C CGG 0/1", "C *,CGG 1/2", "c *,CGG 1/2", "C GGC 0/1"])("places %s where the tally did", async (record) => {
    const truth = vcfOf([`c 3 ${record.replace(/ (\S+)$/, " PASS . GT $1")}`], ["S"]);
    const result = await score({ truth, query: truth, reference: ">c\nGACTTGCA\n", stratum: { s: "c\t0\t3\n" } });
    const { liesIn } = placeOfLine(result.outcomes[0].replaceAll(" ", "\t"), "haplotype");
    expect(liesIn(new Map([["c", Uint32Array.of(0, 3)]]))).toBe(result.row("all", "s").tp === 1);
  });
});
