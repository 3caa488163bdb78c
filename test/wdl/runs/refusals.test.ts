import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeBundle } from "../../../src/wdl/bundles/folder.ts";
import { call } from "../../support/commands.ts";
import { IMAGES, NEEDS } from "../../support/engines.ts";
import { ROOT, tempFolder, writeFiles } from "../../support/files.ts";
import { IMAGE, shellBundle, workspace } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";

const ANY = `sha256:${"1".repeat(64)}`;

test.each([
  ["no input roots", { input_roots: [] }, "execution_off"],
  ["no runs root", { runs_root: undefined }, "execution_off"],
  ["a runs root inside an input root", { runs_root: "data/runs" }, "roots_overlap"],
  ["one input root inside another", { input_roots: ["data", "data/inner"] }, "roots_overlap"],
  ["a store inside the runs root", { store_root: "runs/store" }, "roots_overlap"],
  ["an input root that is not mounted", { input_roots: ["absent"] }, "input_root_missing"],
  ["no allowlist entry", { allowlist: [] }, "bundle_not_allowlisted"],
])("with %s, nothing is planned or run", async (_, settings, code) => {
  const site = workspace({ settings });
  expect([(await site.plan()).codes, (await site.run(ANY)).codes]).toEqual([[code], [code]]);
});

test("an approved run cannot go without a sandbox", async () => {
  expect((await workspace().run(ANY, { isolation: "none" })).codes).toEqual(["isolation_required"]);
});

test("roots that overlap through a link are refused", async () => {
  const site = workspace();
  fs.symlinkSync("data", join(site.cwd, "runs"));
  expect((await site.plan()).codes).toEqual(["roots_overlap"]);
});

test.each(["fastq-qc@1.0.0", "bam-qc@1.0.0", "demo@1.0.0"])(
  "being in the catalog does not let %s run",
  async (bundle) => {
    const site = workspace({ settings: { allowlist: [], store_root: "store" } });
    await call("bundle install", { bundle: join(site.cwd, "demo"), config: join(site.cwd, "benchlock.json") });
    expect((await site.run(ANY, { bundle })).codes).toEqual(["bundle_not_allowlisted"]);
  },
);

test("a bundle that takes a built-in one's name gets none of its rights", async () => {
  const bundle = tempFolder();
  writeBundle(shellBundle("true", { id: "fastq-qc", version: "1.2.0" }), bundle);
  expect((await workspace().run(ANY, { bundle })).codes).toEqual(["bundle_digest_not_allowlisted"]);
});

test("a plain WDL file is no bundle", async () => {
  const bundle = join(ROOT, "bundles/fastq-qc/1.2.0/main.wdl");
  expect((await workspace().run(ANY, { bundle })).codes).toEqual(["bundle_not_found"]);
});

describeWith([NEEDS.docker], "images pull", () => {
  test("takes what an allowlisted bundle would run, and no other bundle", async () => {
    const config = join(workspace().cwd, "benchlock.json");
    const pull = (name) => call("images pull", { sources: [name], config });
    expect((await pull("fastq-qc@1.2.0")).json.images).toEqual([{ image: IMAGES.fastqc, pulled: false }]);
    expect((await pull("bam-qc@1.0.0")).codes).toEqual(["bundle_not_allowlisted"]);
  });
});

describeWith(["miniwdl"], "a plan", () => {
  test("reports every input that it cannot take, each at its line", async () => {
    const data = ["data/a.txt", "data/../secret", "data/link", "data/absent", "s3://bucket/a", "data", "data-other/a"];
    const site = workspace({ inputs: { data }, files: { secret: "", "data-other/a": "" } });
    fs.symlinkSync("../secret", join(site.cwd, "data/link"));
    expect((await site.plan({ disclose: ["cop"] })).problems.map(({ code, line }) => [code, line])).toEqual([
      ["input_outside_roots", 4],
      ["input_outside_roots", 5],
      ["file_missing", 6],
      ["input_not_local", 7],
      ["file_not_regular", 8],
      ["input_outside_roots", 9],
      ["output_unknown", undefined],
    ]);
  });

  test.each([
    [{ budgets: { input_bytes: 6 } }, []],
    [{ budgets: { input_bytes: 5 } }, ["inputs_too_large"]],
    [{ images: { "shell:1": ANY } }, ["image_not_allowlisted"]],
    [{ images: {} }, ["image_not_mapped"]],
  ])("with %j gives %j", async (settings, codes) => {
    expect((await workspace({ settings }).plan()).codes).toEqual(codes);
  });

  test("is the same in another workspace and spelling, unless it binds file facts", async () => {
    const respelled = `\ufeff{"## note": "x",\r\n"demo.data": ["./data//a.txt"]}`;
    const sites = [workspace(), workspace({ inputs: respelled })];
    const digests = (bind) => Promise.all(sites.map(async (site) => (await site.plan({ bind })).json.plan_digest));
    expect(new Set([...(await digests()), ...(await digests("stat"))]).size).toBe(3);
  });

  test("is made on a machine that could not run it, and says so", async () => {
    const { json } = await workspace().plan({ isolation: "bubblewrap" });
    expect(json).toMatchObject({ ok: true, machine: { ready: false, isolation: null } });
    expect(json.warnings).not.toEqual([]);
  });
});

describeWith(["miniwdl", NEEDS.docker], "after approval", () => {
  const at = (site, path = "data/a.txt") => join(site.cwd, path);
  const swapForLink = (target) => (site) => {
    fs.renameSync(at(site), at(site, target));
    fs.symlinkSync(at(site, target), at(site));
  };
  const reallow = (bundle, images = [IMAGE]) => ({
    allowlist: [{ bundle: bundle.name, digest: bundle.digest, images }],
  });
  const repin = (site) => {
    fs.rmSync(at(site, "demo"), { recursive: true });
    writeBundle(shellBundle("echo other > copy"), at(site, "demo"));
  };
  const changes = {
    "an input changed, with its size and time kept": [
      (site) => {
        const { atime, mtime } = fs.statSync(at(site));
        fs.writeFileSync(at(site), "other\n");
        fs.utimesSync(at(site), atime, mtime);
      },
      "the file data[0]",
    ],
    "an input grown": [(site) => fs.appendFileSync(at(site), "more"), "the file data[0]"],
    "an input swapped for a link to the same bytes": [swapForLink("data/moved.txt"), "the file data[0]"],
    "an input swapped for a link out of the roots": [swapForLink("moved.txt"), undefined, "input_outside_roots"],
    "another value": [
      (site) => writeFiles(site.cwd, { "inputs.json": { data: ["data/a.txt"], note: "x" } }),
      "the input note",
    ],
    "an edited bundle": [
      (site) => fs.appendFileSync(at(site, "demo/main.wdl"), "\n"),
      undefined,
      "bundle_file_changed",
    ],
    "a bundle pinned afresh": [repin, undefined, "bundle_digest_not_allowlisted"],
    "a bundle pinned and allowlisted afresh": [
      (site) => [repin(site), site.configure(reallow(shellBundle("echo other > copy")))],
      "the bundle",
    ],
    "another image": [
      (site) => site.configure({ images: { "shell:1": IMAGES.callers } }),
      undefined,
      "image_not_allowlisted",
    ],
    "another image, allowlisted too": [
      (site) => site.configure({ images: { "shell:1": IMAGES.callers }, ...reallow(shellBundle(), [IMAGES.callers]) }),
      "the images",
    ],
    "another budget": [(site) => site.configure({ budgets: { tasks: 5 } }), "the budget tasks"],
  };

  // Content plans of equal workspaces are equal, so one plan serves every case, as it would another runner.
  let approved: Promise<unknown>;
  const approval = () => {
    approved ??= workspace().plan();
    return approved.then(({ json }) => json);
  };

  test("with nothing changed, the run succeeds", async () => {
    expect((await workspace().run((await approval()).plan_digest)).json).toMatchObject({
      ok: true,
      status: "succeeded",
    });
  });

  test.for(Object.entries(changes))(
    "%s is refused, and leaves no run",
    async ([, [change, part, code = "digest_not_approved"]]) => {
      const { plan_digest, fingerprint } = await approval();
      const site = workspace();
      change(site);
      const { codes, exitCode, problems } = await site.run(plan_digest, { fingerprint });
      expect([codes, exitCode, site.ids()]).toEqual([[code], 1, []]);
      expect(/Changed: (.*)\.$/.exec(problems[0].message)?.[1]).toBe(part);
    },
  );

  test("an output that the approver did not see disclosed is refused", async () => {
    const { plan_digest, fingerprint } = await approval();
    const { problems } = await workspace().run(plan_digest, { fingerprint, disclose: ["copy"] });
    expect(problems[0].message).toMatch(/Changed: the disclosed outputs\.$/);
  });

  test("file facts catch a write that was undone, and the runs root remembers what was approved", async () => {
    const site = workspace();
    const { plan_digest } = (await site.plan({ bind: "stat" })).json;
    expect((await site.run(plan_digest)).json.status).toBe("succeeded");
    fs.writeFileSync(at(site), "first\n");
    expect((await site.run(plan_digest)).problems[0].message).toMatch(/Changed: the file data\[0\]\.$/);
  });
});
