// `npm start`: writes the example, runs it and gates on it, in a fresh benchlock-out/demo.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const cwd = join(root, "benchlock-out", "demo");
rmSync(cwd, { recursive: true, force: true });
mkdirSync(cwd, { recursive: true });

for (const line of ["init", "execute benchlock/plan.json --out evidence", "gate evidence --out report"]) {
  console.log(`\n$ benchlock ${line}\n`);
  const { status } = spawnSync(process.execPath, [join(root, "bin", "benchlock.js"), ...line.split(" ")], {
    cwd,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(status ?? 1);
}
console.log(`\nThe report: ${join(cwd, "report", "report.html")}`);
