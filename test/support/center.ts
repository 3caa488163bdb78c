import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll } from "vitest";
import { makeBundle } from "../../src/wdl/bundles/bundle.ts";
import { writeBundle } from "../../src/wdl/bundles/folder.ts";
import { BROKEN, MENDER, testingWorkshop, VALID } from "./authoring.ts";
import { DESKTOP, launch, openPage } from "./browser.ts";
import { call } from "./commands.ts";
import { readJson, readText, writeFiles } from "./files.ts";

export const MARKUP = `<img src=x onerror=alert(1)>"'</a></title><script>alert(2)</script>`;

const IDLE = "version 1.0\nworkflow idle {\n  input { File reads }\n  output { Int bytes = round(size(reads)) }\n}\n";
const spare = (root) => `version 1.0\ntask unused_task { command { wc -R${root}/a b.fa;cd ${root};echo done } }\n`;

/** Copies a finished run under other IDs, evidence and all. */
export function copyRun({ folder, id }, count) {
  const record = readJson(folder, "run.json");
  return Array.from({ length: count }, (_, index) => {
    const copy = `${id.slice(0, -8)}${index.toString(16).padStart(8, "0")}`;
    cpSync(folder, join(folder, "..", copy), { recursive: true });
    return writeFiles(join(folder, "..", copy), { "run.json": { ...record, id: copy } });
  });
}

/**
 * A team's state, made by the real commands: an installed bundle with 120 runs of which one was tampered with, a draft
 * that was repaired and tested, and a broken one. Markup is in every text that a user chooses.
 */
export async function busyWorkshop(cwd) {
  const metadata = { id: "idle", version: "1.0.0", entrypoint: "main.wdl", description: MARKUP, tags: ["<b>tag</b>"] };
  const bundle = makeBundle(metadata, [["main.wdl", `${IDLE}# ${MARKUP}\n`]]);
  const wide = VALID.replace(
    "  call count",
    `${Array.from({ length: 30 }, (_, n) => `  Int n${n} = ${n}\n`).join("")}  call count`,
  );
  const shop = await testingWorkshop(
    { input_roots: ["data"], allowlist: [{ bundle: bundle.name, digest: bundle.digest, images: [] }] },
    { "data/patient-17.fastq": "@\n", "inputs.json": { reads: "data/patient-17.fastq" } },
    cwd,
  );
  const { from, fixtures } = shop;
  const must = async (name, input) => {
    const { json } = await shop.run(name, input);
    if (!json.ok) throw new Error(`${name}: ${JSON.stringify(json.problems)}`);
    return json;
  };
  const approving = async ([planning, plan], [doing, input]) =>
    must(doing, { ...input, approve: (await must(planning, { ...input, ...plan })).plan_digest });

  writeBundle(bundle, join(cwd, "idle"));
  await must("bundle install", { bundle: join(cwd, "idle") });
  const isolation = "bubblewrap";
  const run = await approving(
    ["wdl plan"],
    ["wdl run", { bundle: bundle.name, inputs: join(cwd, "inputs.json"), isolation }],
  );
  const [tampered] = copyRun(run, 119);
  appendFileSync(join(tampered, "evidence/outputs.json"), " ");

  const mission = await must("mission run", {
    from,
    name: "count lines",
    yes: true,
    repair: MENDER,
    objective: `${MARKUP} in ${from}`,
  });
  const test = await approving(
    ["draft test", { plan: true }],
    ["draft test", { fixtures, mission: mission.mission_id, isolation }],
  );
  const broken = await must("draft create", {
    name: MARKUP,
    files: { "main.wdl": wide, "<i>lib<i>.wdl": BROKEN, "spare.wdl": spare(cwd) },
  });
  await must("draft create", { name: "someone else's", from, owner: "other" });
  return { ...shop, made: { run, mission, test, broken, tampered: readJson(tampered, "run.json").id } };
}

/** Builds a site, and gives the text of each of its pages by path. */
export async function buildSite({ config, cwd }, input = {}, host = undefined) {
  const out = join(cwd, "site");
  const result = await call("center", { config, out, ...input }, host);
  const paths = result.ok ? readdirSync(out, { recursive: true }).filter((path) => path.endsWith(".html")) : [];
  return { ...result, out, pages: Object.fromEntries(paths.map((path) => [path, readText(out, path)])) };
}

/** Keeps one Chromium for a suite, and gives a function that opens a page of a built site in it. */
export function browseSites() {
  let browser: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());
  return async ({ out }, path, options = DESKTOP) => {
    const opened = await openPage(browser, options);
    await opened.page.goto(`${pathToFileURL(out)}/${path}`);
    return opened;
  };
}
