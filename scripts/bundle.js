// Bundles the compiled entry, with its libraries and their licences, into dist/.
import { rmSync } from "node:fs";
import { execaSync } from "execa";

rmSync("dist", { recursive: true, force: true });
execaSync({
  preferLocal: true,
  stdio: "inherit",
})`ncc build build/frontends/main.js --out dist/benchlock --minify --no-cache --quiet --target es2022 --license licenses.txt`;
