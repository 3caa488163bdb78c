// Fails when a page has an example that no test asked for. The tests list those that they did in the given file.
import { readFileSync } from "node:fs";
import { examples, PAGES } from "./doc-examples.js";

const used = new Set(readFileSync(process.argv[2], "utf8").split("\n"));
const unrun = PAGES.flatMap((page) => examples(page).map((text) => [page, text])).filter(
  (example) => !used.has(JSON.stringify(example)),
);

for (const [page, text] of unrun) console.error(`No test runs this example in ${page}:\n${text}`);
process.exitCode = unrun.length > 0 ? 1 : 0;
