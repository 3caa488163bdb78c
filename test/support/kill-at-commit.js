// Loaded with `node --import`: SIGKILL just before, or with KILL_AFTER just after, the KILL_AT-th record is committed.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { linkSync } = fs;
let commits = 0;
fs.linkSync = (from, to) => {
  const last = ++commits === Number(process.env.KILL_AT);
  if (!last || process.env.KILL_AFTER) linkSync(from, to);
  if (last) process.kill(process.pid, "SIGKILL");
};
syncBuiltinESMExports();
