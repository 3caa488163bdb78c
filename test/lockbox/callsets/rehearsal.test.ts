import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { writeHashed } from "../../../src/lockbox/sealing/write-hashed.ts";
import { call } from "../../support/commands.ts";
import { readText, tempFolder } from "../../support/files.ts";
import { lockbox, mustCall, newKey } from "../../support/lockbox.ts";
import { precomputed, project, SEQUENCE, script, vcf } from "../../support/plans.ts";
import { describeWith } from "../../support/tools.ts";

const { recipient } = await newKey();
const SOUND = vcf([60, 80]);
const WRONG_REF = `${SOUND}chr1\t121\t.\tN${SEQUENCE[121]}GATTACA\tT\t.\tPASS\t.\n`;
const TWO_SAMPLES = SOUND.replace("INFO\n", "INFO\tFORMAT\tA\tB\n").replaceAll("PASS\t.", "PASS\t.\tGT\t0/1\t0/0");

const matching = (options) => (plan) => Object.assign(plan, { evaluation: { builtin: "allele-match", ...options } });
const truthOf = (text) => ({ "data/truth.vcf": text.replace("source=test", "source=truth") });
function requiring(plan) {
  matching()(plan);
  plan.inputs.required = { path: "required.vcf" };
  plan.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.5 }], must_detect: "required" };
}

describe("seal", () => {
  /** Each has a plan and files that cannot be scored, and the files that mend it. */
  it.each([
    ["contigs spelt another way", matching(), truthOf(SOUND.replaceAll("chr1", "1")), "contig_not_in_reference"],
    ["those, for another evaluator", undefined, truthOf(SOUND.replaceAll("chr1", "1")), "contig_not_in_reference"],
    ["a REF that is not the reference's", matching(), truthOf(WRONG_REF), "ref_mismatch"],
    ["a line cut short", matching(), truthOf(`${SOUND}chr1\t90\n`), "vcf_columns"],
    [
      "such a REF in the must-detect list",
      requiring,
      { "required.vcf": WRONG_REF },
      "ref_mismatch",
      { "required.vcf": vcf([60]) },
    ],
    [
      "no such sample",
      matching({ truth_sample: "B" }),
      truthOf(TWO_SAMPLES.replace("\tB\n", "\tC\n")),
      expect.stringContaining("sample"),
      truthOf(TWO_SAMPLES.replaceAll("0/0", "1/1")),
    ],
    [
      "no allele fractions",
      matching({ af_field: "INFO/AF" }),
      {},
      "allele_fraction_absent",
      truthOf(SOUND.replaceAll("PASS\t.", "PASS\tAF=0.3")),
    ],
  ])("refuses a truth with %s, and changes nothing", async (_, edit, faulty, code, mended = truthOf(SOUND)) => {
    const seal = ({ cwd, plan }) =>
      call("seal", { plan, recipient: [recipient], ledger: join(cwd, "ledger.jsonl"), max_openings: 1 });
    const at = project(edit, faulty);
    const state = () => [readText(at.plan), readdirSync(at.cwd, { recursive: true })];
    const before = state();
    expect([(await seal(at)).codes, state()]).toEqual([[code], before]);
    expect((await seal(project(edit, mended))).codes).toEqual([]);
  });

  it("needs no callset to be there", async () => {
    const { cwd, plan } = project((it) =>
      Object.assign(matching()(it), { comparators: [precomputed("old", "reads")] }),
    );
    rmSync(join(cwd, "data/reads.txt"));
    const sealed = await call("seal", { plan, recipient: [recipient], ledger: join(cwd, "ledger"), max_openings: 1 });
    expect(sealed.codes).toEqual([]);
  });
});

describe.each([
  ["a caller's", {}],
  ["a precomputed", { comparators: [precomputed("old", "reads")] }],
])("%s callset", (_, fields) => {
  const boxWith = (calls) =>
    lockbox({ edit: (plan) => Object.assign(matching()(plan), fields), files: { "data/reads.txt": calls } });

  it.each([
    ["contradicts the reference", WRONG_REF, ["ref_mismatch"]],
    ["lies beyond its contig", `${SOUND}chr1\t301\t.\tA\tT\t.\tPASS\t.\n`, ["ref_mismatch"]],
    ["is sound", SOUND, []],
  ])("that %s is held to the reference by freeze, which names no site", async (_, calls, codes) => {
    const box = await boxWith(calls);
    const out = tempFolder();
    const frozen = await call("freeze", { plan: box.plan, out, isolation: "none" }, box.host());
    expect(frozen.codes).toEqual(codes);
    expect(JSON.stringify(frozen.problems) + readText(out, "manifest.json")).not.toMatch(/GATTACA|chr1:/);
    const { ok } = await box.evaluate([out]);
    expect([ok, box.openings()]).toEqual([frozen.ok, Number(frozen.ok)]);
  });

  it("is staged with the reference", async () => {
    const { plan } = await boxWith(SOUND);
    const { files } = await mustCall("inputs", { plan, only: fields.comparators ? "old" : "copy" });
    expect(files.flatMap(({ input }) => input ?? [])).toEqual(["reads", "reference"]);
  });
});

describeWith([{ "root, to mount a small disk": process.getuid() === 0 }], "a disk", () => {
  const MANY = `${vcf([])}${vcf([60]).split("\n").at(-2).concat("\n").repeat(100_000)}`;
  const BASES = `>chr1\n${SEQUENCE}\n>chr2\n${"A".repeat(6_000_000)}\n`;
  const NEEDS = {
    "the archive": ["out", "1m", { edit: matching() }],
    "the truth": ["temp", "6m", { edit: matching(), files: truthOf(MANY) }],
    "an unpacked reference": [
      "temp",
      "7m",
      {
        edit: (plan) => Object.assign(matching()(plan).reference_contigs, { chr2: 6_000_000 }),
        files: { "data/ref.fa": gzipSync(BASES) },
      },
    ],
  };

  async function mounted(folder, size) {
    await execa`mount -t tmpfs -o size=${size},mode=700 tmpfs ${folder}`;
    onTestFinished(() => execa`umount --lazy ${folder}`);
    return (larger) => execa`mount -o remount,size=${larger} ${folder}`;
  }

  it.each(Object.keys(NEEDS))("that is too small for %s costs no opening", async (need) => {
    const [place, size, options] = NEEDS[need];
    const box = await lockbox(options);
    const [frozen, parent] = [await box.freeze(), tempFolder()];
    const grow = await mounted(place === "out" ? parent : box.temp, size);
    const evaluate = () => box.evaluate([frozen], { out: join(parent, "out") });
    expect(await evaluate()).toMatchObject({
      exitCode: 4,
      problems: [{ code: "disk_full", message: expect.stringContaining("needs") }],
    });
    expect([box.openings(), existsSync(join(parent, "out")), readdirSync(box.temp)]).toEqual([0, false, []]);
    await grow("16m");
    expect([(await evaluate()).codes, box.openings()]).toEqual([[], 1]);
  });

  it.each([300_000, 5_000_000])("that fills up within a write of %i bytes is noticed", async (size) => {
    const folder = tempFolder();
    const parts = Array(size / 50_000).fill(Buffer.alloc(50_000, 1));
    const grow = await mounted(folder, "200k");
    await expect(writeHashed(join(folder, "cut"), parts)).rejects.toMatchObject({ code: "ENOSPC" });
    await grow("16m");
    expect((await writeHashed(join(folder, "whole"), parts)).identity.size).toBe(size);
  });

  it("that fills up after the opening does not lose its result", async () => {
    const box = await lockbox({ files: { "tools/evaluator": script('head -c 5000000 /dev/zero > "$4.txt"') } });
    const [frozen, parent] = [await box.freeze(), tempFolder()];
    await mounted(parent, "4m");
    expect((await box.evaluate([frozen], { out: join(parent, "out") })).codes).toEqual(["disk_full"]);
    expect((await box.evaluate([frozen])).json).toMatchObject({ ok: true, ledger: { reused: true, openings: 1 } });
  });
});
