import { describe, expect, test } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { fileLedger } from "../../src/evidence/ledger/file.ts";
import { budgetOf, parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { recordBudget } from "../../src/lockbox/ledger/openings.ts";
import { runAction } from "../support/actions.ts";
import { readJson, readText, writeFiles } from "../support/files.ts";
import { lockbox } from "../support/lockbox.ts";
import { vcf } from "../support/plans.ts";
import { asStudy, copier, every, genotyped, STUDY_FILES, study } from "../support/studies.ts";

const sealedStudy = (edit, files) => lockbox({ edit: asStudy(edit, files), files: { ...STUDY_FILES, ...files } });
const TRUTHS = ["a", "b"].map((person) => sha256(STUDY_FILES[`data/${person}.truth.vcf`]));
const openings = (box) => TRUTHS.map((truth) => budgetOf(parseLedger(readText(box.ledger)), [truth]).openings);

describe("a study in a lockbox", () => {
  test("is frozen in parts, needs one for each sample, and spends one opening of each truth", async () => {
    const box = await sealedStudy((plan) => plan.comparators.push(copier()));
    const parts = [];
    for (const only of ["given", "copy@A1", "copy@A2", "copy@B"]) parts.push(await box.freeze({ only }));
    const short = await box.evaluate(parts.slice(0, -1));
    expect(short.problems).toMatchObject([{ code: "callset_missing", hint: expect.stringContaining("--only copy@B") }]);
    const { json } = await box.evaluate(parts);
    expect(json.gate).toMatchObject({
      verdict: "PASS",
      samples: [{ sample: "A1" }, { sample: "A2" }, { sample: "B" }],
    });
    expect(json.rows).toContainEqual(expect.objectContaining({ sample: "all", callset: "copy", tp: 41, fn: 3 }));
    expect(json.samples).toHaveLength(3);
    expect((await box.evaluate(parts)).json).toMatchObject({
      ledger: { reused: true },
      rows: json.rows,
      agreement: json.agreement,
    });
    expect(openings(box)).toEqual([1, 1]);
  });

  test("spends no truth's budget when one of them has none left, and says which", async () => {
    const box = await sealedStudy((plan) => {
      plan.comparators[0].callset_input = { slot: "new" };
      for (const sample of plan.samples) delete sample.inputs;
    });
    await recordBudget(box.host(), fileLedger(box.ledger), [TRUTHS[1]], 1);
    const night = async (positions) => {
      const calls = `${writeFiles(box.cwd, { "new.vcf": vcf(positions) })}/new.vcf`;
      return box.evaluate([await box.freeze({ slot: { "new@A1": calls, "new@A2": calls, "new@B": calls } })]);
    };
    expect((await night([10, 202])).json.ledger).toMatchObject({ openings: 1, max_openings: 1 });
    const { problems } = await night([15, 202]);
    expect(problems).toMatchObject([{ code: "budget_spent", message: expect.stringContaining(TRUTHS[1]) }]);
    expect(openings(box)).toEqual([1, 1]);
  });

  test("asks anew when only a replicate's genotypes change, though its truth is matched by alleles", async () => {
    const box = await sealedStudy((plan) => {
      plan.comparators[0].callset_input = { slot: "new" };
      plan.samples = plan.samples.slice(0, 2).map(({ inputs, ...sample }) => sample);
    });
    const agreement = async (gt) => {
      writeFiles(box.cwd, { "1.vcf": genotyped([10, 15]), "2.vcf": genotyped([10, [15, gt]]) });
      const slot = { "new@A1": `${box.cwd}/1.vcf`, "new@A2": `${box.cwd}/2.vcf` };
      return (await box.evaluate([await box.freeze({ slot })])).json.agreement[0].agreement;
    };
    expect([await agreement("0/1"), await agreement("1/1"), await agreement("0/1"), box.openings()]).toEqual([
      1, 0.5, 1, 2,
    ]);
  });

  test.each([
    ["drops a sample", (plan) => plan.samples.pop()],
    ["scores one sample on another's regions", (plan) => (plan.samples[2].bindings.confident_bed = "a_bed")],
    ["adds a replicate", (plan) => plan.samples.push({ ...plan.samples[0], id: "A3" })],
  ])("is not opened for a plan that %s after sealing", async (_, edit) => {
    const box = await sealedStudy();
    box.change(edit);
    expect((await box.evaluate([await box.freeze()])).codes).toEqual(["seal_broken"]);
    expect(box.openings()).toBe(0);
  });

  test("is not sealed when samples share a truth and not their regions, as their counts' difference is a stratum", async () => {
    const sealedWith = (regions) =>
      sealedStudy((plan) => (plan.samples[1].bindings.confident_bed = "a2_bed"), { "data/a2.bed": regions });
    await expect(sealedWith("chr1\t0\t9\nchr1\t10\t200\n")).rejects.toThrow(/regions_differ/);
    expect((await sealedWith(STUDY_FILES["data/a.bed"])).openings()).toBe(0);
  });

  test("holds each callset's strata against the column of the truth that it picks", async () => {
    const [ofP, ofQ] = [every(10, 20), every(202, 18)];
    const pair = genotyped([...ofP.map((at) => [at, "0/1\t0/0"]), ...ofQ.map((at) => [at, "0/0\t0/1"])], "P\tQ");
    // They are apart where P's truth lies, and share all but two of Q's variants.
    const beds = {
      "data/left.bed": "chr1\t0\t37\nchr1\t200\t250\n",
      "data/right.bed": "chr1\t37\t67\nchr1\t205\t255\n",
    };
    const box = await sealedStudy(
      (plan) => {
        plan.samples = [{ ...plan.samples[0], group: undefined }];
        plan.comparators = ["P", "Q"].map((sample) => ({ ...plan.comparators[0], id: sample, sample }));
        plan.evaluation.strata = { left: "left_bed", right: "right_bed" };
      },
      {
        ...beds,
        "data/a.bed": "chr1\t0\t300\n",
        "data/a.truth.vcf": pair,
        "data/a1.vcf": pair.replaceAll("PASS", "."),
      },
    );
    const { rows } = readJson((await box.evaluate([await box.freeze()])).out, "scores.json");
    const shown = rows.filter((row) => row.sample === "A1" && row.type === "snv" && row.stratum !== "all");
    expect(shown.map((row) => `${row.callset} ${row.stratum}`)).toEqual(["P left", "P right", "Q left"]);
  });

  describe("shows a stratum", () => {
    const shown = async (strata, truthOfB) => {
      const beds = Object.fromEntries(Object.entries(strata).map(([name, bed]) => [`data/${name}.bed`, bed]));
      const box = await sealedStudy(
        (plan) =>
          (plan.evaluation.strata = Object.fromEntries(Object.keys(strata).map((name) => [name, `${name}_bed`]))),
        { ...beds, "data/b.truth.vcf": vcf(truthOfB, "truth b") },
      );
      const { rows } = readJson((await box.evaluate([await box.freeze()])).out, "scores.json");
      return rows
        .filter((row) => row.type === "snv" && row.stratum in strata)
        .map((row) => `${row.sample} ${row.stratum}`);
    };

    test("in the pool only where every sample shows it, so that no subtraction brings a small one back", async () => {
      const strata = { edges: "chr1\t0\t52\nchr1\t250\t300\n" };
      expect(await shown(strata, [...every(202, 9), ...every(252, 5)])).toEqual([
        "A1 edges",
        "A2 edges",
        "B edges",
        "all edges",
      ]);
      expect(await shown(strata, [...every(202, 9), ...every(252, 2)])).toEqual(["A1 edges", "A2 edges"]);
    });

    test("by where each sample's own truth lies", async () => {
      // They are apart where A's truth lies, and share all but two of B's variants.
      const strata = { left: "chr1\t0\t37\nchr1\t200\t250\n", right: "chr1\t37\t67\nchr1\t205\t255\n" };
      expect(await shown(strata, every(202, 18))).toEqual([
        "A1 left",
        "A1 right",
        "A2 left",
        "A2 right",
        "B left",
        "all left",
      ]);
    });
  });
});

test("validate gives a matrix with a freeze job for each comparator of each sample", async () => {
  const { outputs } = await runAction("validate", { plan: "plan.json" }, { cwd: study().cwd });
  expect(JSON.parse(outputs.matrix).include.map(({ only }) => only)).toEqual(["given@A1", "given@A2", "given@B"]);
});
