import { join } from "node:path";
import { expect, it } from "vitest";
import { scorePaths } from "../../support/scoring.ts";
import { CONFORMANCE_DATA, describeWith } from "../../support/tools.ts";

describeWith([{ "the conformance data": CONFORMANCE_DATA }], "against truvari's answers", () => {
  const path = (name, file) => join(CONFORMANCE_DATA ?? "", "sv", name, file);

  it.each([
    ["assemblies", {}, [8, 3, 10]],
    ["assemblies", { reference: path("assemblies", "ref.fa.gz") }, [8, 3, 10]],
    ["insertions", {}, [18, 1, 25]],
    ["breakends", { sizemax: -1, pctseq: 0, no_decompose: true, any_alt: true }, [92, 151, 51]],
  ])("gives the counts of %s", async (name, options, expected) => {
    const [truth, query] = [[path(name, "truth.vcf.gz")], [path(name, "query.vcf.gz")]];
    const { counts, row } = await scorePaths({ match: "sv", truth, query, ...options });
    expect([counts(), counts("sv"), row().query_tp]).toEqual([expected, expected, expected[0]]);
  });
});
