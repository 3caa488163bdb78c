import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ownerFolder } from "../../src/authoring/store.ts";
import { basedOn, testingWorkshop, VALID, workshop } from "../support/authoring.ts";
import { accessibilityFindings, MOBILE } from "../support/browser.ts";
import { browseSites, buildSite, MARKUP } from "../support/center.ts";
import { NEEDS } from "../support/engines.ts";
import { reseal } from "../support/evidence.ts";
import { readText, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { mustCall } from "../support/lockbox.ts";
import { shellBundle, workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite } from "../support/wdl.ts";

const quickSite = (shop, input) => buildSite(shop, input, testHost({ env: { PATH: "" } }));
const pathUnder = (site, folder) => Object.keys(site.pages).find((path) => path.startsWith(`${folder}/`));
const states = (page) => page.locator(".heading .badge").allTextContents();

describeWith(["miniwdl", "bwrap", "chromium"], "what failed, in the Workflow Center", () => {
  const visit = browseSites();

  it("judges a draft by its latest test, whatever the folders are called, and misses no lost manifest", async () => {
    const shop = await testingWorkshop({}, { "wdl/main.wdl": VALID });
    const { config, cwd, from, fixtures } = shop;
    const { mission_id, draft } = await mustCall("mission run", { config, from, yes: true, repair: ["false"] });
    const input = { config, fixtures, mission: mission_id, isolation: "bubblewrap" };
    const approve = (await mustCall("draft test", { ...input, plan: true })).plan_digest;
    const kept = (await mustCall("draft test", { ...input, approve })).out;
    const [passed, failed] = ["a", "b"].map((name) => join(cwd, "results", name));
    for (const copy of [passed, failed]) cpSync(kept, copy, { recursive: true });
    const shown = async () => {
      const site = await quickSite(shop, { evidence: [join(cwd, "results")] });
      const { page } = await visit(site, `drafts/${draft.draft_id}.html`);
      return [...(await states(page)), ...(await page.locator('[aria-label="Tests"] .badge').allTextContents())];
    };
    const failAt = (started_at) =>
      reseal(failed, (it) => ({ succeeded: false, status: "FAILED", provenance: { ...it.provenance, started_at } }));

    failAt("2999-01-01T00:00:00.000Z");
    expect(await shown()).toEqual(["Failed a test", "Failed", "Verified", "Passed", "Verified"]);
    failAt("2001-01-01T00:00:00.000Z");
    expect(await shown()).toEqual(["Passed a test", "Passed", "Verified", "Failed", "Verified"]);

    rmSync(join(failed, "manifest.json"));
    expect(await shown()).toEqual(["A test does not verify", "Passed", "Verified", "Unknown", "Does not verify"]);
    rmSync(join(kept, "manifest.json"));
    expect((await quickSite(shop)).json).toMatchObject({ tests: 1, unverified: 1 });

    rmSync(kept, { recursive: true });
    cpSync(passed, failed, { recursive: true });
    reseal(passed, () => ({ provenance: undefined }));
    reseal(failed, () => ({ provenance: undefined, succeeded: false, status: "FAILED" }));
    expect((await shown())[0]).toBe("Failed a test");
  });

  it("gives a fixture's stderr, source line and hint, and finds it by any case or task", async () => {
    const shop = workshop();
    const wrong = [{ kind: "value_equals", output: "n", expected: 2 }];
    const quoted = MARKUP.replaceAll("'", "'\\''");
    const suite = await fixtureSuite(
      {
        ...Object.fromEntries(["a", "b", "c"].map((id) => [id, { wdl: { command: "echo calm >&2" } }])),
        miscounted: { wdl: { command: "echo warned >&2", outputs: "Int n = 1" }, assertions: wrong },
        unequipped: {
          wdl: `version 1.1\nworkflow outer { call sort_reads as tidy }\ntask sort_reads {\n  command <<<\n seq 40 >&2; echo '${quoted}' >&2; no-such-tool\n>>>\n}\n`,
        },
      },
      shop.cwd,
    );
    await suite.test({ out: suite.out });
    expect(readText(suite.out, "manifest.json")).not.toContain(shop.cwd);
    const site = await quickSite(shop, { evidence: [suite.out] });
    const { page, mishaps } = await visit(site, pathUnder(site, "tests"), MOBILE);
    const [miscounted, unequipped] = await page.locator(".failure").allInnerTexts();
    expect(miscounted).toMatch(/does not hold.*fixture\.json:\d+.*warned/s);
    expect(unequipped).toMatch(/status 127.*main\.wdl:\d+\s+(command <<<|task sort_reads).*A program was not found/s);
    expect(unequipped).toContain(`\n40\n${MARKUP}\n`);
    expect([unequipped.includes("\n2\n"), (await page.content()).includes("calm")]).toEqual([false, false]);
    expect([await accessibilityFindings(page), mishaps]).toEqual([[], []]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(MOBILE.viewport.width);

    const list = (await visit(site, "tests.html")).page;
    const found = [];
    for (const words of ["unequipped", "sort_reads", "tidy", "outer", "absent_task"]) {
      await list.getByRole("searchbox").fill(words);
      found.push(await list.locator("[data-words]:visible").count());
    }
    expect(found).toEqual([1, 1, 1, 1, 0]);
  });

  it("marks an earlier revision that is not valid, and one that is damaged", async () => {
    const shop = workshop();
    let draft = (await shop.run("draft create", { from: shop.from })).json;
    for (const text of [VALID, `${VALID}\n`])
      draft = (await shop.run("draft update", { ...basedOn(draft), files: { "main.wdl": text } })).json;
    const revisions = async () => {
      const { page } = await visit(await buildSite(shop), `drafts/${draft.draft_id}.html`);
      return page.locator('[aria-label="Revisions"] .badge').allTextContents();
    };
    expect(await revisions()).toEqual(["Valid", "Valid", "Not valid"]);
    writeFiles(join(shop.store, "owners", ownerFolder("tests"), "drafts", draft.draft_id), { "2.json": "{}" });
    expect(await revisions()).toEqual(["Valid", "Damaged", "Not valid"]);
  });
});

describeWith(["miniwdl", "chromium", NEEDS.docker], "a failed run in the Workflow Center", () => {
  const visit = browseSites();

  it("gives its exit code and where its log is, and nothing from the log", async () => {
    const { cwd, plan, run, runsRoot } = workspace({ bundle: shellBundle("echo patient-log >&2; exit 42") });
    await run((await plan()).json.plan_digest);
    const site = await quickSite({ cwd, config: join(cwd, "benchlock.json") });
    const text = await (await visit(site, pathUnder(site, "runs"))).page.locator("main").innerText();
    const [, log] = /step ended with exit code 42.*RUNS_ROOT\/(\S+)/.exec(text);
    expect(readText(runsRoot, log)).toContain("patient-log");
    expect(Object.values(site.pages).join("")).not.toContain("patient-log");
  });
});
