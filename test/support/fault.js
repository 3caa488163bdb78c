// Loaded with `--import`. Counts the changes that the CLI makes to the disk, and strikes just before the one whose
// number is FAULT_AT: with SIGKILL or, given FAULT_FILL, by filling the disk with a file of that name.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { FAULT_AT, FAULT_FILL } = process.env;
const CHANGES = ["mkdir", "mkdtemp", "open", "writeFile", "write", "copyFile", "link", "rename", "chmod", "rm"];
const { writeSync } = fs;
let count = 0;

function strike() {
  if (!FAULT_FILL) process.kill(process.pid, "SIGKILL");
  const { bavail, bsize } = fs.statfsSync(FAULT_FILL.replace(/[^/]*$/, ""));
  spawnSync("fallocate", ["--length", String(bavail * bsize), FAULT_FILL]);
}

for (const name of CHANGES) {
  const real = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => {
    const changes = name !== "open" || /[wa]/.test(args[1]);
    if (changes && ++count === Number(FAULT_AT)) strike();
    return real(...args);
  };
}
syncBuiltinESMExports();
process.on("exit", () => writeSync(2, `changes: ${count}\n`));
