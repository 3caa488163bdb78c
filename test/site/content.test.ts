import { appendFileSync, cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runAction } from "../support/actions.ts";
import { artifactService } from "../support/artifact-service.ts";
import { basedOn, testingWorkshop, VALID, workshop } from "../support/authoring.ts";
import { buildSite } from "../support/center.ts";
import { NEEDS } from "../support/engines.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { lockbox, mustCall } from "../support/lockbox.ts";
import { shellBundle, workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";

const withoutMiniwdl = () => testHost({ env: { PATH: "" } });
const badges = (page) =>
  [...page.matchAll(/class="badge (\w+)">([^<]*)/g)].map(([, tone, label]) => `${tone} ${label}`);
const entryPages = ({ pages }) =>
  Object.keys(pages).flatMap((path) => (/^(tests|runs)\//.test(path) ? [pages[path]] : []));

describe("building the Workflow Center", () => {
  it("works with nothing set up, says what is missing, and makes no store", async () => {
    const shop = workshop();
    const { json, pages } = await buildSite(shop, {}, withoutMiniwdl());
    expect(json).toMatchObject({ ok: true, bundles: 4, drafts: 0, runs: 0, warnings: [{ code: "miniwdl_missing" }] });
    expect(badges(pages["setup.html"])).toEqual([
      "neutral Off",
      "neutral Off",
      "neutral Off",
      "pass On",
      "neutral Off",
      "neutral Off",
    ]);
    expect(pages["bundles/bam-qc@1.0.0.html"]).toContain("Graphs need miniwdl");
    expect(existsSync(shop.store)).toBe(false);
  });

  it("replaces its own pages and nothing else", async () => {
    const shop = workshop({ "taken/notes.txt": "mine" });
    const build = (input) => buildSite(shop, input, withoutMiniwdl());
    const { draft_id } = (await shop.run("draft create", { from: shop.from })).json;
    const { out, pages } = await build();
    expect(badges(pages[`drafts/${draft_id}.html`])).toEqual(Array(2).fill("neutral Not checked"));
    writeFiles(out, { CNAME: "kept" });
    expect(Object.keys((await build({ owner: "other" })).pages)).not.toContain(`drafts/${draft_id}.html`);
    expect(readText(out, "CNAME")).toBe("kept");
    expect((await build({ out: join(shop.cwd, "taken") })).codes).toEqual(["output_not_empty"]);
    expect((await build({ out: join(shop.store, "site") })).codes).toEqual(["usage"]);
    expect((await build({ evidence: [shop.from] })).codes).toEqual(["manifest_missing"]);
  });

  it("masks a known folder wherever it is typed, and leaves the code after it", async () => {
    const shop = workshop({}, {}, join(tempFolder(), "Team"));
    const command = (root) => `wc -R${root}/x.fa $\{BAM:-${root}/a b.bam};cd ${root};echo done`;
    const text = `version 1.0\ntask t {\n  command {\n    ${command(shop.cwd)}\n  }\n}\n`;
    const { draft_id } = (await shop.run("draft create", { name: shop.cwd, files: { "main.wdl": text } })).json;
    const { pages } = await buildSite(shop, {}, withoutMiniwdl());
    expect(Object.keys(pages).filter((name) => pages[name].toLowerCase().includes("/team"))).toEqual([]);
    expect(pages[`drafts/${draft_id}.html`]).toContain(command("[host path]"));
  });

  it("uploads the site from an action", async () => {
    const service = await artifactService();
    const { exitCode, outputs } = await runAction("center", {}, { cwd: workshop().cwd, env: service.env });
    expect({ exitCode, outputs }).toMatchObject({ exitCode: 0, outputs: { pages: "10", unverified: "0" } });
    expect(readText(outputs.out, "catalog.html")).toContain("bam-qc");
    expect(Object.keys(service.files("benchlock-center"))).toEqual(
      expect.arrayContaining(["index.html", "site.css", "bundles/bam-qc@1.0.0.html"]),
    );
  });

  it("shows that a lockbox was opened, and nothing that was in it", async () => {
    const box = await lockbox();
    const { out } = await box.evaluate([await box.freeze()]);
    const site = await buildSite(workshop(), { evidence: [box.cwd] }, withoutMiniwdl());
    expect(entryPages(site).map(badges)).toEqual(Array(2).fill(["neutral Finished", "pass Verified"]));
    const manifest = readJson(out, "manifest.json");
    const inside = [...manifest.files.flatMap(({ path, sha256 }) => [path, sha256]), "recall", box.cwd];
    expect(inside.length).toBeGreaterThan(2);
    expect(inside.filter((text) => entryPages(site).join("").includes(text))).toEqual([]);
  });
});

describeWith(["miniwdl", "bwrap"], "the Workflow Center's verdicts", () => {
  it("holds a draft's test against its own revision only, and never shows damaged evidence as a pass", async () => {
    const shop = await testingWorkshop({}, { "wdl/main.wdl": VALID });
    const { config, cwd, from, fixtures } = shop;
    const { mission_id: mission, draft } = await mustCall("mission run", {
      config,
      from,
      yes: true,
      repair: ["false"],
    });
    const state = async (input) => {
      const site = await buildSite(shop, input, withoutMiniwdl());
      return [badges(site.pages[`drafts/${draft.draft_id}.html`])[0], ...entryPages(site).flatMap(badges).sort()];
    };
    expect(await state()).toEqual(["warn Ready for a test"]);
    const input = { config, fixtures, mission, isolation: "bubblewrap" };
    const { out } = await mustCall("draft test", {
      ...input,
      approve: (await mustCall("draft test", { ...input, plan: true })).plan_digest,
    });
    const copy = join(cwd, "copy");
    cpSync(out, copy, { recursive: true });
    expect(await state({ evidence: [copy] })).toEqual(["pass Passed a test", "pass Passed", "pass Verified"]);
    expect(await state({ skip_verify: true })).toEqual(["warn Ready for a test", "neutral Passed", "warn Not checked"]);

    appendFileSync(join(out, "plan.json"), "\n");
    expect(await state()).toEqual(["warn A test does not verify", "fail Does not verify", "neutral Unknown"]);
    rmSync(out, { recursive: true });
    await mustCall("draft update", { config, ...basedOn(draft), files: { "main.wdl": `${VALID}\n` } });
    expect(await state({ evidence: [copy] })).toEqual(["neutral Not checked", "pass Passed", "pass Verified"]);
  });

  it("tells a draft that passed only some cases from one that passed them all", async () => {
    const shop = await testingWorkshop({}, { "wdl/main.wdl": VALID });
    const { config, cwd, from, fixtures } = shop;
    const fixture = "tests/lines/fixture.json";
    writeFiles(cwd, { [fixture]: { ...readJson(cwd, fixture), cases: [{ id: "a" }, { id: "b" }] } });
    const { mission_id, draft } = await mustCall("mission run", { config, from, yes: true, repair: ["false"] });
    async function stateAfter(filter) {
      const input = { config, fixtures, filter, mission: mission_id, isolation: "bubblewrap" };
      const { plan_digest: approve } = await mustCall("draft test", { ...input, plan: true });
      await mustCall("draft test", { ...input, approve });
      return badges((await buildSite(shop, {}, withoutMiniwdl())).pages[`drafts/${draft.draft_id}.html`])[0];
    }
    expect(await stateAfter(["a"])).toBe("warn Passed only some cases");
    expect(await stateAfter([])).toBe("pass Passed a test");
  });
});

describeWith(["miniwdl", NEEDS.docker], "a run in the Workflow Center", () => {
  it("names its files only on request, and never gives its values or logs", async () => {
    const inputs = { data: ["data/a.txt"], note: "patient-note" };
    const { cwd, plan, run, record, runsRoot } = workspace({
      bundle: shellBundle('echo patient-log; cp "$data" copy'),
      inputs,
    });
    await run((await plan()).json.plan_digest);
    const page = async (input) =>
      entryPages(await buildSite({ cwd, config: join(cwd, "benchlock.json") }, input, withoutMiniwdl()))[0];
    const [plain, detailed] = [await page(), await page({ run_details: true })];
    expect(badges(plain)).toEqual(["pass Succeeded", "pass Verified"]);
    expect([plain, detailed].map((it) => it.includes("outputs/copy"))).toEqual([false, true]);
    expect(detailed).not.toMatch(/patient-/);

    writeFiles(join(runsRoot, record().id), { "run.json": { ...record(), manifest_digest: undefined } });
    expect(badges(await page())).toEqual(["neutral Unknown", "fail Does not verify"]);
  });
});
