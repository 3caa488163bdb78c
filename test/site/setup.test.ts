import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { VALID, workshop } from "../support/authoring.ts";
import { browseSites, buildSite } from "../support/center.ts";
import { shell } from "../support/docs.ts";
import { IMAGES, NEEDS } from "../support/engines.ts";
import { tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const commandsOn = (page, title) => page.locator(`section:has(h2:text("${title}")) code`).allTextContents();

describeWith(["miniwdl", "chromium", NEEDS.docker], "the Workflow Center's set-up", () => {
  const visit = browseSites();

  it("leads from a WDL file to a test that passed", async () => {
    const wdl = VALID.replace("  >>>\n", `  >>>\n  runtime { docker: "${IMAGES.samtools}" }\n`);
    const cwd = tempFolder({ "count.wdl": wdl, "tests/data/text": "a\nb\n" });
    await shell("benchlock center --out SITE", cwd);
    const site = { out: join(cwd, "SITE") };
    const steps = await commandsOn((await visit(site, "setup.html")).page, "Your first fixture test");
    await shell(steps.join("\n").replaceAll("MAIN", "count"), cwd);
    const { page } = await visit(site, "tests.html");
    expect(await page.locator(".rows .badge").allTextContents()).toEqual(["Passed", "Verified"]);
  });

  it("says On only for what works", async () => {
    const settings = { runs_root: "runs", input_roots: ["data"], draft_testing: true, images: { a: IMAGES.samtools } };
    const shop = workshop({ "data/a.txt": "" }, settings);
    const off = async (changes, host) => {
      writeFiles(shop.cwd, { "benchlock.json": { store_root: "store", ...settings, ...changes } });
      const { page } = await visit(await buildSite(shop, {}, host), "setup.html");
      return page.locator(".features li:has(.badge.neutral) h2").allTextContents();
    };
    expect(await off({})).toEqual([]);
    const absent = { input_roots: ["data", "unmounted"], images: { a: `sha256:${"0".repeat(64)}` } };
    expect(await off(absent)).toEqual(["Pinned images", "Approved runs"]);
    mkdirSync(join(shop.cwd, "shared"));
    chmodSync(join(shop.cwd, "shared"), 0o777);
    expect(await off({ store_root: "shared/store", runs_root: "shared/runs" })).toEqual([
      "Drafts and installs",
      "Testing drafts",
      "Approved runs",
    ]);
    expect(await off({}, testHost({ env: { PATH: "" } }))).toHaveLength(5);
  });

  it("gives commands that reach the same owner, store and settings", async () => {
    const cwd = tempFolder({ "team/settings.json": {}, "wdl/main.wdl": VALID });
    const store = join(tempFolder(), "store");
    const flags = `--config team/settings.json --store ${store} --owner ana`;
    const { stdout } = await shell(`benchlock draft create --from wdl --json ${flags}`, cwd);
    await shell(`benchlock center --out site ${flags}`, cwd);
    const { page } = await visit({ out: join(cwd, "site") }, `drafts/${JSON.parse(stdout).draft_id}.html`);
    const [command] = await commandsOn(page, "Next step");
    expect(command).toMatch(/--config team\/settings\.json --store STORE --owner OWNER$/);
    const exported = await shell(command.replace("STORE", store).replace("OWNER", "ana"), cwd);
    expect(exported.stdout).toContain("Exported revision 1");
  });
});
