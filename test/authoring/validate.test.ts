import { expect, it } from "vitest";
import { applyChange } from "../../src/authoring/drafts/content.ts";
import { fingerprintOf, validateContent } from "../../src/authoring/drafts/validate.ts";
import { BROKEN, VALID } from "../support/authoring.ts";
import { describeWith } from "../support/tools.ts";
import { sharedMiniwdl } from "../support/wdl.ts";

describeWith(["miniwdl"], "validating a draft's content", () => {
  const miniwdl = sharedMiniwdl();
  const validate = (text, others = {}) =>
    validateContent(miniwdl, applyChange(undefined, { files: { "main.wdl": text, ...others } }));
  const codes = async (text, others) => (await validate(text, others)).problems.map(({ code }) => code);
  const fingerprint = async (text) => (await validate(text)).fingerprint;

  it.each([BROKEN, VALID.replace("count.lines", "count.lnes")])(
    "keeps a fingerprint when the mistake only moves",
    async (text) => {
      const moved = text.replace("\n", "\n# try again\n\n").replaceAll("  ", "\t").replaceAll("\n", "\r\n");
      expect(await fingerprint(text)).toMatch(/^sha256:/);
      expect(await fingerprint(moved)).toBe(await fingerprint(text));
    },
  );

  it("gives other mistakes other fingerprints, even on the same token", async () => {
    const texts = [BROKEN, VALID.replace("task count {", "task count {{"), VALID.replace("count.lines", "count.x")];
    expect(new Set(await Promise.all(texts.map(fingerprint))).size).toBe(3);
    expect(await fingerprint(VALID)).toBeUndefined();
  });

  it("keeps a fingerprint when miniwdl lists the same names in another order", () => {
    const missing = (names) => fingerprintOf([{ code: "wdl_invalid", message: `missing members (${names})` }]);
    expect(missing("a, b")).toBe(missing("b, a"));
    expect(missing("a, b")).not.toBe(missing("a, c"));
  });

  it("checks a file that nothing imports", async () => {
    expect(await codes(VALID, { "lib/spare.wdl": BROKEN })).toEqual(["wdl_syntax"]);
    expect(await codes(VALID, { "lib/spare.wdl": VALID })).toEqual([]);
  });

  it("does not take deleting everything for a repair", async () => {
    expect(await codes("version 1.0\n")).toEqual(["draft_nothing_to_run"]);
    expect(await codes("version 1.0\nworkflow w {}\n")).toEqual(["draft_nothing_to_run"]);
    expect(await codes("version 1.0\ntask t { command {} }\n")).toEqual([]);
  });

  it("imports nothing from outside the draft", async () => {
    const importing = (uri) => VALID.replace("\n", `\nimport "${uri}" as other\n`);
    expect(await codes(importing("bundles/bam-qc/1.0.0/samtools.wdl"))).toEqual(["wdl_import_missing"]);
    expect(await codes(importing("a.wdl"), { "a.wdl": "version 1.0\n" })).toEqual([]);
  });
});
