// Runs every `*.bench.js` beside this file, or those whose names are given: npm run bench -- verify validate
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";

const wanted = process.argv.slice(2);
const names = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.bench\.js$/.exec(file)?.[1] ?? []);
const unknown = wanted.filter((name) => !names.includes(name));
if (unknown.length > 0) throw new Error(`No benchmark is named ${unknown.join(", ")}. There are: ${names.join(", ")}.`);

// Extra certificates slow every start of Node, the baseline's too.
delete process.env.NODE_EXTRA_CA_CERTS;
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);

for (const name of wanted.length > 0 ? wanted : names) {
  const folder = mkdtempSync(join(tmpdir(), `benchlock-bench-${name}-`));
  try {
    await (await import(`./${name}.bench.js`)).default(folder);
  } catch (error) {
    console.error(`\n${name} did not finish: ${error.message}`);
    process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
