import { join } from "node:path";
import { expect, it } from "vitest";
import { workshop } from "../support/authoring.ts";
import { accessibilityFindings, DESKTOP, MOBILE } from "../support/browser.ts";
import { browseSites, buildSite } from "../support/center.ts";
import { call } from "../support/commands.ts";
import { ROOT, tempFolder } from "../support/files.ts";
import { ran } from "../support/gate.ts";
import { commitOfDay, onSuccessiveDays, REPOSITORY } from "../support/history.ts";
import { testHost } from "../support/host.ts";
import { vcf } from "../support/plans.ts";
import { ranStudy } from "../support/studies.ts";
import { describeWith } from "../support/tools.ts";

/** Recall rises from a third to all; then the truth changes, and it is a half and all. The data is not public. */
async function fiveRuns() {
  const runs = [];
  const other = { "data/truth.vcf": vcf([60, 80], "truth") };
  for (const [calls, files] of [[[60]], [[60, 80]], [[60, 80, 120]], [[60], other], [[60, 80], other]])
    runs.push(await ran(calls, (plan) => delete plan.data, files));
  return onSuccessiveDays(runs);
}

async function pageOf(...dirs) {
  const out = join(tempFolder(), "history");
  await call("history", { dirs, out });
  return { out };
}

const plot = (page, name) => page.getByRole("img", { name }).first();
const pieces = async (svg, path) => (await svg.locator(path).getAttribute("d")).split("M").slice(1);

describeWith(["chromium"], "a history's page", () => {
  const visit = browseSites();

  it("draws each run at its value and in its interval, and joins none across a break", async () => {
    const stored = join(ROOT, "test/stored/v1/comparison");
    const { page } = await visit(await pageOf(await fiveRuns(), stored), "history.html", { javaScriptEnabled: false });
    const recall = plot(page, "SNV recall, from 0.3333 to 1.0000");
    const ticks = (await recall.locator("text").allTextContents()).slice(0, -2).map(Number);
    const valueAt = (y) => ticks.at(-1) - ((ticks.at(-1) - ticks[0]) * y) / 1000;
    const heights = (piece) => piece.match(/[\d.]+/g).flatMap((it, at) => (at % 2 ? valueAt(it).toFixed(2) : []));
    expect((await pieces(recall, ".course")).map(heights)).toEqual([
      ["0.33", "0.67", "1.00"],
      ["0.50", "1.00"],
    ]);
    // The Jeffreys interval of one in three.
    const band = heights((await pieces(recall, ".band"))[0]);
    expect([band.at(-1), band[0]]).toEqual(["0.04", "0.82"]);
    expect(await pieces(recall, ".break")).toEqual(["600 0V1000"]);
    expect(await page.locator("tr.changed td").nth(2).textContent()).toBe("truth");
    const link = page.getByRole("link", { name: commitOfDay(4).slice(0, 7) });
    expect(await link.getAttribute("href")).toBe(`${REPOSITORY}/commit/${commitOfDay(4)}`);
    expect(await page.locator("main").textContent()).toMatch(/not recorded.*runs with no date/s);
  });

  it.each([
    ["a desktop", DESKTOP],
    ["a phone, in the dark", { ...MOBILE, colorScheme: "dark" }],
  ])("opens a study on its pool, with no finding and no sideways scroll on %s", async (_, device) => {
    const study = await ranStudy();
    const { page, mishaps } = await visit(await pageOf(onSuccessiveDays([study, study])), "history.html", device);
    const visible = () => page.locator(".trend:visible").count();
    const pooled = await visible();
    expect(await page.locator("summary").first().textContent()).toBe("given in all samples");
    await page.getByText("given in B").click();
    expect([pooled > 0, await visible()]).toEqual([true, 2 * pooled]);
    expect([await accessibilityFindings(page), mishaps]).toEqual([[], []]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(device.viewport.width);
  });

  it("is in the Workflow Center only when asked for, and names no allele there", async () => {
    const [shop, evidence] = [workshop(), [await fiveRuns()]];
    const build = (input) => buildSite(shop, { evidence, ...input }, testHost({ env: { PATH: "" } }));
    const ours = ({ pages }) =>
      Object.keys(pages)
        .flatMap((it) => (it.startsWith("bundles/") ? [] : pages[it]))
        .join("");
    const site = await build({ accuracy: true });
    const { page, mishaps } = await visit(site, "index.html", MOBILE);
    await page.getByRole("link", { name: "Accuracy" }).tap();
    await page.waitForURL("**/accuracy.html");
    expect(await pieces(plot(page, "SNV recall"), ".runs")).toHaveLength(5);
    expect([await accessibilityFindings(page), mishaps]).toEqual([[], []]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(MOBILE.viewport.width);
    expect(ours(site)).not.toContain("chr1");
    expect(ours(await build({}))).not.toMatch(/accuracy|recall|0\.3333/i);
  });
});
