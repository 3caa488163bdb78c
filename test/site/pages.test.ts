import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { COMMANDS } from "../../src/commands/index.ts";
import { removeTree } from "../../src/core/tree.ts";
import { readArguments } from "../../src/frontends/cli/arguments.ts";
import { accessibilityFindings, DESKTOP, launch, MOBILE, openPage } from "../support/browser.ts";
import { buildSite, busyWorkshop, MARKUP } from "../support/center.ts";
import { ROOT } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["miniwdl", "bwrap", "chromium"], "the Workflow Center in Chromium", () => {
  let browser: Awaited<ReturnType<typeof launch>>;
  let shop: Awaited<ReturnType<typeof busyWorkshop>>;
  let site: Awaited<ReturnType<typeof buildSite>>;
  let cwd: string;
  beforeAll(async () => {
    cwd = realpathSync(mkdtempSync(join(tmpdir(), "benchlock-test-")));
    [browser, shop] = await Promise.all([launch(), busyWorkshop(cwd)]);
    site = await buildSite(shop, { store: shop.store, owner: "tests" });
  });
  afterAll(async () => {
    await browser?.close();
    removeTree(cwd);
  });

  const url = (path) => `${pathToFileURL(site.out)}/${path}`;
  async function visit(path, options = DESKTOP) {
    const opened = await openPage(browser, options);
    await opened.page.goto(url(path));
    return opened;
  }
  const rows = (page) => page.locator("[data-words]:visible");
  const focused = (page) => page.evaluate(() => document.activeElement.closest("a")?.textContent ?? "");

  it.each([
    ["a desktop", DESKTOP],
    ["a phone, in the dark", { ...MOBILE, colorScheme: "dark" }],
  ])("has no accessibility finding, no error and no sideways scroll on %s", async (_, device) => {
    const { run, tampered } = shop.made;
    const distinct = Object.keys(site.pages).filter(
      (path) => !/^(runs\/|bundles\/fastq-qc@1\.[01])/.test(path) || path.includes(run.id) || path.includes(tampered),
    );
    expect(distinct).toHaveLength(14);
    const { page, mishaps } = await openPage(browser, device);
    for (const path of distinct) {
      await page.goto(url(path));
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      expect({ path, findings: await accessibilityFindings(page), mishaps }).toEqual({
        path,
        findings: [],
        mishaps: [],
      });
      expect(width, path).toBeLessThanOrEqual(device.viewport.width);
    }
  });

  it("keeps markup in names, descriptions and sources as text", async () => {
    const { page, mishaps } = await visit(`drafts/${shop.made.broken.draft_id}.html`);
    expect(await page.locator("h1").textContent()).toBe(MARKUP);
    expect(await page.title()).toBe(`${MARKUP} · Workflow Center`);
    expect(await page.locator(".problems a").textContent()).toBe("<i>lib<i>.wdl:7");
    await page.goto(url("bundles/installed@idle@1.0.0.html"));
    expect(await page.locator(".lead").textContent()).toBe(MARKUP);
    expect(await page.locator("#f1-L6").textContent()).toBe(`# ${MARKUP}\n`);
    expect(Object.values(site.pages).filter((text) => /<img|<script>|<b>tag|<i>/.test(text))).toEqual([]);
    await page.goto(url(`catalog.html#q=${encodeURIComponent(MARKUP)}`));
    expect(await rows(page).locator("h2").allTextContents()).toEqual(["idle 1.0.0"]);
    expect(mishaps).toEqual([]);
  });

  it("leads from a search to a graph's source lines by keyboard alone", async () => {
    const { page } = await visit("index.html");
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab");
    expect(await focused(page)).toBe("Skip to the content");
    await press("Enter", "Tab", "Enter");
    await page.waitForURL("**/catalog.html");
    await press("/", "Tab", "ArrowRight");
    expect(await rows(page).locator("h2").allTextContents()).toEqual([
      "fastq-qc 1.1.0",
      "fastq-qc 1.2.0",
      "idle 1.0.0",
    ]);
    await press("ArrowLeft", "/");
    await page.keyboard.type("SAMtools bam");
    await press("Enter", "Enter");
    await page.waitForURL("**/bam-qc@1.0.0.html");
    for (let left = 20; left > 0 && !(await focused(page)).includes("defined(bai)"); left--) await press("Tab");
    await press("Enter");
    const lines = await page.locator(".line.chosen").allTextContents();
    expect([lines.length, lines[0]]).toEqual([3, "  if (defined(bai)) {\n"]);
    await page.goBack();
    expect(await page.getByRole("searchbox").inputValue()).toBe("SAMtools bam");
    expect(await rows(page).count()).toBe(1);
  });

  it("finds the run that does not verify from the overview, on a phone", async () => {
    const { page } = await visit("index.html", MOBILE);
    await page.getByRole("link", { name: "Does not verify 1 run" }).tap();
    await page.waitForURL("**/runs.html#*");
    await rows(page).getByRole("link").tap();
    await page.waitForURL(`**/${shop.made.tampered}.html`);
    expect(await page.locator(".heading .badge").allTextContents()).toEqual(["Unknown", "Does not verify"]);
    expect(site.json).toMatchObject({ runs: 120, unverified: 1, warnings: [{ code: "center_unverified" }] });
  });

  it("shows a long list a page at a time and searches all of it; without scripts, it shows all", async () => {
    const { page } = await visit("runs.html");
    expect(await page.getByRole("status").textContent()).toBe("Showing 100 of 120");
    await page.getByRole("searchbox").fill(shop.made.run.id);
    expect(await rows(page).count()).toBe(1);
    await page.getByRole("searchbox").fill("nothing like it");
    expect(await page.getByRole("status").textContent()).toBe("No runs match");
    await page.getByRole("searchbox").fill("");
    await page.getByRole("button", { name: "Show more" }).click();
    expect(await rows(page).count()).toBe(120);
    const plain = await visit("runs.html", { javaScriptEnabled: false });
    expect([await rows(plain.page).count(), await plain.page.getByRole("searchbox").count()]).toEqual([120, 0]);
  });

  it("keeps the search and the rows shown over the skip link and going back", async () => {
    const { page } = await visit("runs.html");
    const kept = async () => [await page.getByRole("searchbox").inputValue(), await rows(page).count()];
    await page.getByRole("searchbox").fill("idle");
    await page.getByRole("button", { name: "Show more" }).click();
    await page.getByRole("link", { name: "Skip to the content" }).press("Enter");
    expect([await page.evaluate(() => document.activeElement.id), await kept()]).toEqual(["content", ["idle", 120]]);
    await rows(page).last().getByRole("link").click();
    await page.waitForURL("**/runs/*");
    await page.goBack();
    expect(await kept()).toEqual(["idle", 120]);
    await page.reload();
    expect(await kept()).toEqual(["idle", 120]);
  });

  it("masks a known folder after an option, and keeps the code after it", async () => {
    const { page } = await visit(`drafts/${shop.made.broken.draft_id}.html`);
    expect(await page.locator(".source", { hasText: "spare.wdl" }).textContent()).toContain(
      "wc -R[host path]/a b.fa;cd [host path];echo done",
    );
  });

  it("finds a draft by a task", async () => {
    const { page } = await visit("drafts.html#q=unused_task");
    expect(await rows(page).getByRole("link").allTextContents()).toEqual([MARKUP]);
  });

  it("prints a source whole", async () => {
    const { page } = await visit("bundles/bam-qc@1.0.0.html", { viewport: { width: 718, height: 1000 } });
    const clipped = () =>
      page
        .locator(".source[open] pre, .graph:visible")
        .evaluateAll((all) =>
          all.some((it) => it.scrollHeight > it.clientHeight + 1 || it.scrollWidth > it.clientWidth + 1),
        );
    expect(await clipped()).toBe(true);
    await page.emulateMedia({ media: "print" });
    expect(await clipped()).toBe(false);
  });

  it("opens a large graph on its calls", async () => {
    const { page } = await visit(`drafts/${shop.made.broken.draft_id}.html`);
    expect(await page.locator(".graph a:visible").count()).toBe(1);
    await page.getByLabel("Inputs and outputs").check();
    expect(await page.locator(".graph a:visible").count()).toBe(33);
  });

  it("copies the next step's command", async () => {
    const { draft_id } = shop.made.mission.draft;
    const { page } = await visit(`drafts/${draft_id}.html`, { permissions: ["clipboard-read", "clipboard-write"] });
    expect(await page.locator(".heading .badge").textContent()).toBe("Passed a test");
    await page.getByRole("button", { name: "Copy" }).click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `benchlock draft export ${draft_id} --revision 3 --out BUNDLE --config CONFIG --store STORE --owner OWNER`,
    );
  });

  it("gives only commands that the CLI takes, each with those of the site's flags that it knows", async () => {
    const shown = Object.values(site.pages).flatMap((text) => text.match(/(?<=<code>benchlock )[^<]*/g) ?? []);
    expect(new Set(shown).size).toBeGreaterThan(10);
    for (const line of new Set(shown.filter((it) => !/ \d{8}-\d{6}-0000/.test(it)))) {
      const argv = line.replace("DIGEST", shop.made.run.plan_digest).split(" ");
      const words = argv[0] in COMMANDS ? 1 : 2;
      const { default: command } = await COMMANDS[argv.slice(0, words).join(" ")]();
      const given = await readArguments(command, argv.slice(words));
      expect(command.input.safeParse(given).error, line).toBeUndefined();
      for (const flag of ["config", "store", "owner"])
        expect(flag in given && given[flag] !== undefined, line).toBe(flag in command.input.shape);
    }
  });

  it("links only to pages and lines that exist", () => {
    const links = Object.entries(site.pages).flatMap(([path, text]) =>
      [...text.matchAll(/ href="((?!data:)[^"]*)"/g)].map(([, href]) => ({ path, text, href })),
    );
    const broken = links.filter(({ path, text, href }) =>
      href.startsWith("#") ? !text.includes(`id="${href.slice(1)}"`) : !existsSync(new URL(href, url(path))),
    );
    expect(links.length).toBeGreaterThan(1000);
    expect(broken.map(({ path, href }) => `${path}: ${href}`)).toEqual([]);
  });

  it("shows no host path, no input's name, no repair command and nothing of another owner's", () => {
    const all = Object.values(site.pages).join("");
    for (const secret of [cwd, ROOT, process.execPath, "patient-17", "readFileSync", "someone else"])
      expect(all).not.toContain(secret);
    expect(all).toContain("in [host path]");
  });
});
