// BENCHLOCK_BENCH_WDL names more folders of WDL to measure, such as public repositories, separated as in PATH.
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";
import { library, numbers } from "./support/wdl.js";

const PARSE_EACH = `import contextlib, pathlib, WDL
for path in pathlib.Path().rglob("*.wdl"):
    with contextlib.suppress(Exception):
        WDL.parse_document(path.read_text())`;

const [LEVELS, WIDTH] = [5, 16];

/** Each workflow imports four task libraries, and three workflows of the level below. It calls one of those. */
function workflow(level, n) {
  const libraries = numbers(4).map((it) => (7 * n + 13 * it + level) % 60);
  const below = level > 0 ? numbers(3).map((it) => `w${level - 1}_${(n + it) % WIDTH}`) : [];
  return `version 1.0
${libraries.map((it) => `import "../tasks/l${it}.wdl"`).join("\n")}
${below.map((it) => `import "../level${level - 1}/${it}.wdl"`).join("\n")}
workflow w${level}_${n} {
  input { File text }
  ${libraries.map((it) => `call l${it}.t0 as c${it} { input: text = text, n = ${it} }`).join("\n  ")}
  ${level > 0 ? `call ${below[0]}.${below[0]} as inner { input: text = text }` : ""}
  output { Array[Int] lines = [${libraries.map((it) => `c${it}.lines`).join(", ")}] }
}
`;
}

export default function bench(cwd) {
  const write = (folder, name, text) => {
    mkdirSync(join(cwd, folder), { recursive: true });
    writeFileSync(join(cwd, folder, name), text);
  };
  for (const n of numbers(60)) write("tasks", `l${n}.wdl`, library(1 + (n % 11), "tools:1"));
  for (const level of numbers(LEVELS))
    for (const n of numbers(WIDTH)) write(`level${level}`, `w${level}_${n}.wdl`, workflow(level, n));

  const python = run(`head -n 1 "$(command -v miniwdl)"`).slice(2).trim().split(" ");
  const folders = (process.env.BENCHLOCK_BENCH_WDL ?? "").split(delimiter).filter(Boolean);
  for (const folder of [cwd, ...folders]) {
    // Status 1 is a finding, which a real repository may well have.
    const inFolder = (argv) => [
      "bash",
      "-c",
      'cd "$0" && { "$@" &>/dev/null || (($? == 1)); }',
      resolve(folder),
      ...argv,
    ];
    compare(
      `Checking ${folder === cwd ? "140 made-up files, with shared imports six deep" : folder}`,
      [
        {
          name: "miniwdl, one parse of each file",
          command: ["env", "-C", resolve(folder), ...python, "-c", PARSE_EACH],
        },
        { name: "benchlock wdl check", command: inFolder([...BENCHLOCK, "wdl", "check", "."]) },
      ],
      { cwd, rounds: 3, target: "at most 3x" },
    );
  }
}
