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

rmSync(OUT, { recursive: true, force: true });
execaSync({
  preferLocal: true,
  stdio: "inherit",
})`ncc build build/frontends/main.cjs --out ${OUT} --no-cache --quiet --target es2022 --license licenses.txt`;

// ncc marks unused exports and leaves their code in. Dropping it is much of the CLI's start-up time.
for (const name of readdirSync(OUT).filter((file) => file.endsWith("js"))) {
  const { code, errors } = minifySync(name, mendModuleUrl(readFileSync(join(OUT, name), "utf8")), {
    mangle: { toplevel: true },
  });
  if (errors.length > 0) throw new Error(`${name}: ${errors[0].message}`);
  writeFileSync(join(OUT, name), code);
}
writeFileSync(join(OUT, "package.json"), '{ "type": "commonjs" }\n');
