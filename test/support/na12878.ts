import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { ROOT, readJson, tempFolder, writeFiles } from "./files.ts";

const listing = execaSync({ reject: false })`dpkg -L freebayes`.stdout ?? "";
export const EXAMPLES = listing.split("\n").find((path) => path.endsWith("examples/tiny"));

/** For `describeWith`. */
export const NA12878 = [
  "freebayes",
  "bcftools",
  { "the examples of Debian's freebayes": EXAMPLES && existsSync(EXAMPLES) },
];

/** A folder with `examples/na12878` and its data staged, as its README says. The plan is public, and not pinned yet. */
export function na12878() {
  const cwd = tempFolder();
  cpSync(join(ROOT, "examples/na12878"), cwd, { recursive: true });
  execaSync({ cwd })`sh stage.sh ${EXAMPLES}`;
  writeFiles(cwd, { "plan.json": { ...readJson(cwd, "plan.json"), data: "public" } });
  return cwd;
}
