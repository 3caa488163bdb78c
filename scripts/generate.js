// Writes every file that derives from the commands and their schemas. Run it through `npm run generate`.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { actionFiles } from "./generate/actions.js";
import { libraryFiles } from "./generate/library.js";
import { referenceFiles } from "./generate/reference.js";
import { schemaFiles } from "./generate/schemas.js";

const files = Object.assign(
  {},
  ...(await Promise.all([actionFiles(), schemaFiles(), referenceFiles(), libraryFiles()])),
);
for (const folder of ["schemas", "docs/reference"]) rmSync(folder, { recursive: true, force: true });
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
