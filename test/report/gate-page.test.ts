import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { SIZE, writeLargeStudy } from "../../bench/support/large-study.js";
import { accessibilityFindings, DESKTOP, launch, MOBILE, openPage } from "../support/browser.ts";
import { call } from "../support/commands.ts";
import { readText, tempFolder } from "../support/files.ts";
import { gate, RECALL, ran } from "../support/gate.ts";
import { mustCall } from "../support/lockbox.ts";
import { caller, draftPlan, script, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const LONG_NAME = "GRCh38_AllTandemRepeatsandHomopolymers_slop5_ge101bp_lt10000bp_1";
/** A4 less the page's margins, in CSS pixels. */
const PAPER = { viewport: { width: 703, height: 1000 } };

let browser = null;

async function open(reports, options = DESKTOP) {
  const opened = await openPage(browser, options);
  await opened.page.goto(pathToFileURL(join(reports, "report.html")).href, { timeout: 0 });
  return opened;
}

async function reportsOf(run, input) {
  const out = join(run.cwd, "reports");
  await gate(run, { out, ...input });
  return out;
}

const part = (page, title) => page.locator("main > div", { has: page.locator("h2, summary", { hasText: title }) });
const cellsOf = (table) =>
  table
    .locator("tbody tr:not(.under, .filtered-out)")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((it) => it.textContent)));
const overflowing = (page) =>
  page
    .locator("html, .scroll, figure")
    .evaluateAll((all) =>
      all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.textContent.slice(0, 60)),
    );

describeWith(["chromium", "pdftotext", "pdftoppm"], "a gate's page", () => {
  let large = "";

  beforeAll(async () => {
    browser = await launch();
    const cwd = mkdtempSync(join(tmpdir(), "benchlock-report-"));
    writeLargeStudy(cwd);
    for (const version of ["before", "after"]) {
      const plan = join(cwd, `${version}.json`);
      await mustCall("pin", { file: [plan] });
      await mustCall("execute", { plan, out: join(cwd, `${version}-run`) });
    }
    large = join(cwd, "reports");
    await call("gate", { dir: join(cwd, "after-run"), baseline: join(cwd, "before-run"), out: large });
    return () => rmSync(cwd, { recursive: true });
  });

  afterAll(() => browser.close());

  it("of a large study has its failures first, and every lost variant with its reason, without scripts", async () => {
    const { page } = await open(large, { ...DESKTOP, javaScriptEnabled: false });
    expect(await page.locator("h1").innerText()).toMatch(
      /fails the gate: 20 of 216 checks failed \(genotypes compared\)$/,
    );
    expect(await page.locator("h2").first().innerText()).toBe("Failed checks (20)");
    const listed = (await cellsOf(part(page, "Changed variants"))).filter(([change]) => change === "lost");
    const lines = readText(large, "changes.tsv")
      .split("\n")
      .map((it) => it.split("\t"))
      .filter((it) => it[4] === "lost");
    expect(listed).toHaveLength(SIZE.lost);
    expect(listed.map(([, sample, callset, variant, , reason]) => [sample, callset, variant, reason].join())).toEqual(
      lines.map(([contig, at, ref, alt, , sample, callset, , reason]) =>
        [sample, callset, `${contig}:${at} ${ref}>${alt}`, reason].join(),
      ),
    );
    expect(new Set(lines.map((it) => it[8]))).toEqual(new Set(["absent", "filtered:LowQual", "wrong_genotype"]));
  });

  it("puts as many variants under a check as its row lost", async () => {
    const { checks, rows } = JSON.parse(readText(large, "verdict.json"));
    const failed = checks.filter(({ passed }) => !passed);
    const rowOf = (check) =>
      rows.find((row) => ["sample", "callset", "type", "stratum"].every((key) => row[key] === check[key]));
    expect(failed.map(({ variants }) => (variants.missed ?? variants.false_calls).count)).toEqual(
      failed.map((it) => rowOf(it)[it.metric === "recall" ? "fn" : "fp"]),
    );
    expect(failed.map(({ stratum }) => stratum)).toContain(LONG_NAME);
  });

  it("ranks the callsets, gives each its worst strata, labels each row of a plot, and draws every threshold and curve", async () => {
    const { page, mishaps } = await open(large);
    const ranking = await cellsOf(part(page, "Callsets, best first"));
    expect([ranking[0][1], ranking.at(-1)[1]]).toEqual(["dragen-default", "deepvariant-default"]);
    expect(await cellsOf(part(page, "Worst strata"))).toHaveLength(3 * SIZE.callsets);
    const labels = await part(page, "By variant type")
      .locator(".group")
      .first()
      .locator(".point > :first-child")
      .allInnerTexts();
    expect(new Set(labels).size).toBe(SIZE.callsets);
    const thresholds = part(page, "Thresholds");
    expect([await thresholds.locator("figure").count(), await thresholds.locator(".limit").count()]).toEqual([
      4,
      4 * SIZE.callsets,
    ]);
    const isLeftOfLimit = (points) =>
      points.map(
        (it) =>
          it.querySelector(".dot").getBoundingClientRect().x + 4 < it.querySelector(".limit").getBoundingClientRect().x,
      );
    expect(await thresholds.locator(".point.fail").evaluateAll(isLeftOfLimit)).toEqual(Array(6).fill(true));
    expect(await thresholds.locator(".point:not(.fail)").evaluateAll(isLeftOfLimit)).not.toContain(true);
    expect(await page.locator("polyline").count()).toBe(2 * SIZE.samples * SIZE.callsets);
    expect(mishaps).toEqual([]);
  });

  it("sorts by number, keeps details with their row, and filters by words", async () => {
    const { page } = await open(large);
    const changes = page.locator(".scroll", { hasText: "No longer false" }).first();
    await changes.getByRole("button", { name: "Newly false" }).click();
    const counts = (await cellsOf(changes)).map((row) => Number(row[3]));
    expect(counts).toEqual(counts.toSorted((a, b) => a - b));
    const failed = part(page, "Failed checks");
    await failed.getByRole("button", { name: "Check", exact: true }).click();
    expect(await failed.locator("tbody tr").nth(1).innerText()).toContain(`in ${LONG_NAME} of deepvariant-default`);
    await failed.getByRole("searchbox").fill("hg003 DEEP");
    expect((await cellsOf(failed)).map((row) => row.slice(1, 3))).toEqual([["HG003", "deepvariant-default"]]);
    expect(await failed.locator("output").innerText()).toBe("1 of 20 rows");
    await page.emulateMedia({ media: "print" });
    expect(await failed.locator("tbody tr:not(.under):visible").count()).toBe(20);
  });

  it("is no wider than a phone or, with its appendices unfolded, than A4", async () => {
    expect(await overflowing((await open(large, MOBILE)).page)).toEqual([]);
    const { page } = await open(large, PAPER);
    await page.emulateMedia({ media: "print" });
    expect(await overflowing(page)).toEqual([]);
    expect(
      await page
        .locator("details tr")
        .last()
        .evaluate((row) => row.checkVisibility()),
    ).toBe(true);
  });

  it("prints its plots, its folded tables and, on each sheet, that it names patient variants", async () => {
    const positions = Array.from({ length: 70 }, (_, index) => 55 + 2 * index);
    const run = (calls) =>
      ran(calls, (plan) => Object.assign(plan, { data: undefined }), { "data/truth.vcf": vcf(positions, "truth") });
    const reports = await reportsOf(await run([55]), { baseline: (await run(positions)).out, name_variants: true });
    const { page } = await open(reports, { javaScriptEnabled: false, colorScheme: "dark" });
    const pdf = join(tempFolder(), "report.pdf");
    await page.pdf({ path: pdf, preferCSSPageSize: true });
    const sheets = (await execa`pdftotext -layout ${pdf} -`).stdout.split("\f").slice(0, -1);
    expect(sheets.length).toBeGreaterThan(2);
    for (const sheet of sheets) expect(sheet).toMatch(/PATIENT DATA.*Page \d+ of \d+/s);
    expect(sheets.join().match(/lost +mine +chr1:\d+ \w>\w +SNV +absent/g)).toHaveLength(69);
    expect(sheets.join()).toMatch(/Precision \(95% CI\) +F1.*Signature/s);
    for (const sheet of sheets.filter((it) => /lost +mine/.test(it))) expect(sheet).toMatch(/Change +Callset +Variant/);
    const { stdout: pixels } = await execa({ encoding: "buffer" })`pdftoppm -r 96 ${pdf}`;
    expect(Buffer.from(pixels).includes(Buffer.from("0072b2".repeat(4), "hex"))).toBe(true);
  });

  it.each(["light", "dark"])(
    "names what ran and on what, warns of no sandbox, and is accessible when %s",
    async (colorScheme) => {
      const run = await ran([60], (plan) => Object.assign(plan, { comparators: [caller()] }));
      const { page, mishaps } = await open(await reportsOf(run), { ...DESKTOP, colorScheme });
      const { started_at, commit = "not recorded" } = run.manifest().provenance;
      const header = await page.locator("header").innerText();
      expect(header).toMatch(/\(genotypes not compared\).*allele-match.*No sandbox: copy could read the truth/s);
      expect(header).toContain(started_at.slice(0, 10));
      expect(await part(page, "Record").innerText()).toContain(commit);
      expect((await cellsOf(part(page, "Callers")))[0].slice(0, 4)).toEqual([
        "copy",
        "in-house",
        "tool 1.0",
        "with no sandbox",
      ]);
      expect((await cellsOf(part(page, "Truth")))[0]).toEqual([
        "Variants",
        "truth.vcf",
        run.manifest().inputs.find(({ id }) => id === "truth").sha256,
      ]);
      expect([await accessibilityFindings(page), mishaps]).toEqual([[], []]);
    },
  );

  it.each([
    [
      "hap.py",
      "Type,Filter,TRUTH.TP,TRUTH.FN,QUERY.TOTAL,QUERY.FP,QUERY.UNK\nSNP,PASS,8,2,15,1,5\nINDEL,PASS,3,1,3,0,0\n",
      "snv",
      "0.8000",
    ],
    ["som.py", ",type,tp,fp,fn\n0,SNVs,7,1,3\n", "snv", "0.7000"],
    ["vcfeval", "Threshold True-pos-baseline True-pos-call False-pos False-neg\n---\nNone 6 6 2 4\n", "all", "0.6000"],
  ])("is made from %s's table, and says why it names no variant", async (format, table, type, recall) => {
    const edit = (plan) => {
      plan.evaluation = { ...draftPlan().evaluation, declared_evaluator: format, scores: { format, output: "count" } };
      plan.gate.thresholds = [{ ...RECALL, type, min: 0.9 }];
    };
    const run = await ran([60], edit, { "tools/evaluator": script(`printf '%s' '${table}' > "$4.txt"`) });
    const { page, mishaps } = await open(await reportsOf(run, { baseline: run.out }));
    expect((await cellsOf(part(page, "Failed checks")))[0].at(-1)).toBe(recall);
    expect(await part(page, "Thresholds").locator(".point.fail").innerText()).toContain(recall);
    expect(await page.locator("main").innerText()).toMatch(
      /\(genotypes (as the evaluator judged them|not compared)\).*gives counts and no variants.*version tool 1\.0/s,
    );
    expect([await page.locator("main").textContent(), mishaps]).toEqual([
      expect.not.stringMatching(/undefined|NaN|null/),
      [],
    ]);
  });
});
