import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { causesOf } from "../../src/site/pages/causes.ts";
import { ROOT } from "../support/files.ts";

test("every code that evidence can hold is put in words", async () => {
  const files = readdirSync(join(ROOT, "src"), { recursive: true }).filter((it) =>
    /^(?!frontends).*\/codes\.ts$/.test(it),
  );
  const catalogs = await Promise.all(files.map(async (it) => (await import(join(ROOT, "src", it))).problem.catalog));
  const wordless = (codes) => causesOf("Why", codes).source.match(/(?<=<li> <code>)\w+/g);
  expect(wordless([...catalogs.flatMap(Object.keys), "made_up"])).toEqual(["made_up"]);
});
