// Bundles the compiled entry, with its libraries and their licences, into dist/.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { minifySync } from "oxc-minify";

const OUT = process.argv[2] ?? "dist/benchlock";

/**
 * ncc turns `import.meta.url` into a call of `require` on `__filename`. The artifact client's blob library declares its
 * own, still unset, variables of those two names, so there the call is pointed back at the real ones.
 */
function mendModuleUrl(code) {
  return code.replace(
    /\w+_require\("url"\)\.pathToFileURL\(\w+_filename\)/g,
    'require("url").pathToFileURL(__filename)',
  );
}

/**
 * V8 compiles a `function` in parentheses as it first reads it. ncc wraps each module in an arrow function, which is
 * read twice, and that is an eighth of the time of a short command.
 */
function compileModulesAtOnce(code) {
  return code.replace(/^\/\*\*\*\/ \((\([\w, ]*\)) => \{$/gm, "(function $1 {");
}

/**
 * Modules export through getters with the same few short names. V8 answers that by making each module's exports a hash
 * table, which hot loops then search for every constant they import. With a prototype of its own, each stays a record.
 */
function keepExportsFast(code) {
  const definer = "__nccwpck_require__.d = (exports, definition) => {";
  if (!code.includes(definer)) throw new Error("ncc no longer defines exports as this script expects");
  return code.replace(definer, `${definer} Object.setPrototypeOf(exports, {});`);
}

rmSync(OUT, { recursive: true, force: true });
execaSync({
  preferLocal: true,
  stdio: "inherit",
})`ncc build build/frontends/main.cjs --out ${OUT} --no-cache --quiet --target es2022 --license licenses.txt`;

const entry = join(OUT, "index.cjs");
writeFileSync(entry, keepExportsFast(readFileSync(entry, "utf8")));

// ncc marks unused exports and leaves their code in. Dropping it is much of the CLI's start-up time.
for (const name of readdirSync(OUT).filter((file) => file.endsWith("js"))) {
  const source = compileModulesAtOnce(mendModuleUrl(readFileSync(join(OUT, name), "utf8")));
  const { code, errors } = minifySync(name, source, { mangle: { toplevel: true } });
  if (errors.length > 0) throw new Error(`${name}: ${errors[0].message}`);
  writeFileSync(join(OUT, name), code);
}
writeFileSync(join(OUT, "package.json"), '{ "type": "commonjs" }\n');
