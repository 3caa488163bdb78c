import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { SIZE, writeLargeStudy } from "./support/large-study.js";
import { BENCHLOCK, compare, run } from "./support/measure.js";

export default async function report(cwd) {
  writeLargeStudy(cwd);
  for (const version of ["before", "after"]) {
    run([...BENCHLOCK, "pin", `${version}.json`], cwd);
    run([...BENCHLOCK, "execute", `${version}.json`, "--out", `${version}-run`], cwd);
  }
  // The gate fails, as a run that lost variants should.
  const gate = ["bash", "-c", '"$@" > /dev/null; test $? = 1', "-", ...BENCHLOCK, "gate", "after-run"];
  const before = () => rmSync(join(cwd, "reports"), { recursive: true, force: true });
  compare(
    `A report of ${SIZE.callsets} callsets, ${SIZE.samples} samples, ${SIZE.strata} strata and ${SIZE.lost} lost variants`,
    [
      { name: "benchlock gate --baseline", command: [...gate, "--baseline", "before-run"] },
      { name: "the same with --out", command: [...gate, "--baseline", "before-run", "--out", "reports"], before },
    ],
    { cwd, target: "written in under 2 s" },
  );
  const lost = readFileSync(join(cwd, "reports", "changes.tsv"), "utf8").match(/\tlost\t/g).length;
  if (lost !== SIZE.lost) throw new Error(`changes.tsv has ${lost} lost variants.`);

  const file = join(cwd, "reports", "report.html");
  const browser = await chromium.launch({ executablePath: run("command -v chromium").trim(), args: ["--disable-gpu"] });
  try {
    const times = [];
    for (let round = 0; round < 5; round++) {
      const page = await browser.newPage();
      await page.goto(pathToFileURL(file).href);
      times.push(
        await page.evaluate(
          "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))",
        ),
      );
      await page.close();
    }
    const seconds = (times.sort((a, b) => a - b)[2] / 1000).toFixed(3);
    console.log("\nThat page in Chromium, until its first frame\n  target: under 2 s");
    console.log(`  ${seconds} s for ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  } finally {
    await browser.close();
  }
}
