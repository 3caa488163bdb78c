// Fails when vitest's JSON report holds a test that did not run.
import { readFileSync } from "node:fs";

const [report, flag] = process.argv.slice(2);
const excused = (file) => flag === "--without-conformance-data" && file.includes("conformance");
const skipped = JSON.parse(readFileSync(report, "utf8"))
  .testResults.filter(({ name }) => !excused(name))
  .flatMap(({ assertionResults }) => assertionResults.filter(({ status }) => status !== "passed"));

for (const { fullName } of skipped) console.error(`Skipped: ${fullName}`);
process.exitCode = skipped.length > 0 ? 1 : 0;
