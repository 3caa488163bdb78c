import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { action, BENCHLOCK, compare, run } from "./support/measure.js";

export default function (cwd) {
  run([...BENCHLOCK, "init", "."], cwd);
  const plan = JSON.parse(readFileSync(join(cwd, "benchlock/plan.json"), "utf8"));
  const large = {
    ...plan,
    reference_contigs: Object.fromEntries(
      Array.from({ length: 3366 }, (_, index) => [`HLA-A*01:${index}`, 3000 + index]),
    ),
    comparators: [
      ...plan.comparators,
      ...Array.from({ length: 48 }, (_, index) => ({ ...plan.comparators[0], id: `caller${index}` })),
    ],
  };
  writeFileSync(join(cwd, "large.json"), JSON.stringify(large, null, 2));
  compare(
    "validate",
    [
      { name: "node -e 0", command: [process.execPath, "-e", "0"] },
      { name: "benchlock validate, the plan of init", command: [...BENCHLOCK, "validate", "benchlock/plan.json"] },
      {
        name: "benchlock validate, 3,366 contigs and 50 comparators",
        command: [...BENCHLOCK, "validate", "large.json"],
      },
      { name: "the validate action, the plan of init", command: action("validate", { plan: "benchlock/plan.json" }) },
    ],
    { cwd, rounds: 41, target: "the plan of init within 3x of node -e 0" },
  );
}
