import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { examples, PAGES } from "../../scripts/doc-examples.js";
import { fieldsOf } from "../../src/commands/fields.ts";
import { COMMANDS } from "../../src/commands/index.ts";
import { succeed } from "../support/cli.ts";
import { example } from "../support/docs.ts";
import { ROOT, readText, writeFiles } from "../support/files.ts";
import { NA12878, na12878 } from "../support/na12878.ts";
import { describeWith } from "../support/tools.ts";

const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function stepsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return [...(value.uses ? [value] : []), ...Object.values(value).flatMap(stepsIn)];
}

describe("in every page", () => {
  test("each link leads to a file and a heading", () => {
    const broken = PAGES.flatMap((page) =>
      [...readText(ROOT, page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
        const target = join(ROOT, path ? join(dirname(page), path) : page);
        return existsSync(target) && (!anchor || anchorsOf(readText(target)).includes(anchor))
          ? []
          : [`${page}: ${link}`];
      }),
    );
    expect(broken).toEqual([]);
  });

  test("each command line names a command and its flags", async () => {
    const lines = PAGES.flatMap((page) => examples(page, "sh")).flatMap(
      (text) => text.replaceAll("\\\n", "").match(/^benchlock .*/gm) ?? [],
    );
    expect(lines.length).toBeGreaterThan(20);
    for (const line of lines) {
      const name = Object.keys(COMMANDS).find((it) => `${line} `.startsWith(`benchlock ${it} `));
      expect(name, line).toBeDefined();
      const known = ["json", ...fieldsOf((await COMMANDS[name]()).default.input).map(({ kebab }) => kebab)];
      const flags = [...line.split(/ (?:--|#|\|) /)[0].matchAll(/ --([\w-]+)/g)].map(([, flag]) => flag);
      expect(known, line).toEqual(expect.arrayContaining(flags));
    }
  });

  test("each workflow step names an action, its inputs, and every input that it needs", () => {
    const steps = PAGES.flatMap((page) => examples(page, "yaml")).flatMap((text) => stepsIn(parse(text)));
    const ours = steps.filter(({ uses }) => uses.startsWith("benchlock/benchlock"));
    expect(ours.length).toBeGreaterThan(5);
    for (const { uses, with: given = {} } of ours) {
      const { inputs } = parse(readText(ROOT, uses.replace(/^benchlock\/benchlock|@.*/g, ""), "action.yml"));
      expect(Object.keys(inputs), uses).toEqual(expect.arrayContaining(Object.keys(given)));
      expect(Object.keys(given), uses).toEqual(
        expect.arrayContaining(Object.keys(inputs).filter((name) => inputs[name].required)),
      );
    }
  });
});

describeWith([...NA12878, "bwrap"], "the plan in docs/plans.md", () => {
  test("is pinned, run and passed", async () => {
    const cwd = writeFiles(na12878(), { "plan.json": example("docs/plans.md", "json", "na12878") });
    await succeed(["pin", "plan.json", "--isolation", "bubblewrap"], { cwd });
    await succeed(["execute", "plan.json", "--out", "out", "--isolation", "bubblewrap"], { cwd });
    expect((await succeed(["gate", "out"], { cwd })).rows).toContainEqual(
      expect.objectContaining({ type: "snv", stratum: "all", tp: 14, fn: 0 }),
    );
  });
});
