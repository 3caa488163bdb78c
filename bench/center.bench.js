import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { BENCHLOCK, compare, run } from "./support/measure.js";

const COUNTS = [0, 1000, 2000, 4000];
const ROUNDS = 3;

export default async function center(cwd) {
  const write = (path, value) => writeFileSync(join(cwd, path), JSON.stringify(value));
  const benchlock = (...args) => JSON.parse(run([...BENCHLOCK, ...args, "--json"], cwd));

  // One real run, whose folder is then copied: the site verifies each copy by itself.
  writeFileSync(join(cwd, "idle.wdl"), "version 1.0\nworkflow idle { input { Int n } output { Int m = n } }\n");
  const { name, digest } = benchlock("bundle", "init", "idle.wdl", "--out", "idle");
  mkdirSync(join(cwd, "data"));
  write("benchlock.json", {
    input_roots: ["data"],
    runs_root: "runs",
    allowlist: [{ bundle: name, digest, images: [] }],
  });
  write("inputs.json", { n: 1 });
  const request = ["idle", "--inputs", "inputs.json"];
  const { folder, id } = benchlock(
    "wdl",
    "run",
    ...request,
    "--approve",
    benchlock("wdl", "plan", ...request).plan_digest,
  );
  const record = JSON.parse(readFileSync(join(folder, "run.json"), "utf8"));

  const builds = COUNTS.map((count) => {
    mkdirSync(join(cwd, `runs-${count}`), { mode: 0o700 });
    write(`${count}.json`, { runs_root: `runs-${count}` });
    for (let index = 0; index < count; index++) {
      const copy = id.slice(0, -8) + index.toString(16).padStart(8, "0");
      cpSync(folder, join(cwd, `runs-${count}`, copy), { recursive: true });
      write(`runs-${count}/${copy}/run.json`, { ...record, id: copy });
    }
    const args = ["center", "--config", `${count}.json`, "--out", `site-${count}`];
    const { runs, unverified } = benchlock(...args);
    if (runs !== count || unverified > 0) throw new Error(`The site of ${count} runs is not complete.`);
    const before = () => rmSync(join(cwd, `site-${count}`), { recursive: true });
    return { name: `benchlock center, ${count} runs`, command: [...BENCHLOCK, ...args], before };
  });
  const checksums = "for run in runs-1000/*/evidence; do (cd $run && sha256sum --quiet -c SHA256SUMS); done";
  compare(
    "Building the Workflow Center, every run verified",
    [...builds, { name: "sha256sum -c alone, 1000 runs", command: checksums }],
    {
      cwd,
      rounds: ROUNDS,
      target: "the same added time for each further 1,000 runs",
    },
  );

  console.log("\nThe list of runs in Chromium, until the next frame\n  target: under 100 ms a keystroke");
  const browser = await chromium.launch({ executablePath: run("command -v chromium").trim(), args: ["--disable-gpu"] });
  try {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(join(cwd, "site-0", "runs.html")).href);
    for (const count of COUNTS.slice(1)) {
      await page.goto(pathToFileURL(join(cwd, `site-${count}`, "runs.html")).href);
      const { load, keys } = await page.evaluate(typeAndErase, `${id.slice(0, -8)}0000012`);
      const [median, worst] = [keys[keys.length >> 1], keys.at(-1)].map(Math.round);
      console.log(
        `  ${count} runs: loads in ${Math.round(load)} ms; a keystroke takes ${median} ms, at worst ${worst} ms`,
      );
    }
  } finally {
    await browser.close();
  }
}

/** Runs in the page. */
async function typeAndErase(text) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await painted();
  const load = performance.now();
  const search = document.querySelector("[type=search]");
  const prefixes = [...text].map((_, index) => text.slice(0, index + 1));
  const keys = [];
  for (const value of [...prefixes, ...prefixes.toReversed()]) {
    const started = performance.now();
    search.value = value;
    search.dispatchEvent(new Event("input", { bubbles: true }));
    await painted();
    keys.push(performance.now() - started);
  }
  return { load, keys: keys.sort((a, b) => a - b) };
}
