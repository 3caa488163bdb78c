import { isAbsolute, relative } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { shellLine } from "../../core/text.ts";
import { type Content, type Html, html } from "../../report/markup.ts";
import { section } from "./parts.ts";

/** What to do next: why, and the arguments of `benchlock`. Words in capitals are the reader's to fill in. */
export type Suggestion = [why: string, args: string[]];

/** The flags that chose the site's content, with the values that a page may show. */
export type Scope = Partial<Record<"config" | "store" | "owner", string>>;

/** The suggested commands that take each flag. */
const TAKEN_BY: [keyof Scope, RegExp][] = [
  ["config", /^(?:draft|mission|mcp|center|runs|wdl|bundle|images|pin|doctor|execute) /],
  ["store", /^(?:draft|mission|mcp|center) /],
  ["owner", /^(?:draft|mission|mcp|center|runs|wdl run) /],
];

/** A path inside the working folder is shown from there. No other path is, and no owner. */
export function scopeOf({ config, store, owner }: Scope): Scope {
  const shown = (path: string, blank: string) =>
    isWithin(".", path) ? (isAbsolute(path) ? relative(".", path) || "." : path) : blank;
  return { config: config && shown(config, "CONFIG"), store: store && shown(store, "STORE"), owner: owner && "OWNER" };
}

export function commandLine(scope: Scope, args: readonly string[]): string {
  const flags = TAKEN_BY.flatMap(([flag, commands]) => {
    const value = commands.test(`${args.join(" ")} `) && scope[flag];
    return value ? [`--${flag}`, value] : [];
  });
  // What follows `--` belongs to another program.
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return shellLine(["benchlock", ...args.toSpliced(end, 0, ...flags)]);
}

export function copyable(text: string): Html {
  return html`<div class="command"><code>${text}</code><button type="button" class="scripted" data-copy aria-label="Copy ${text}">Copy</button></div>`;
}

export function suggest(
  scope: Scope,
  list: readonly Suggestion[],
  title = list.length > 1 ? "Next steps" : "Next step",
): Content {
  const items = list.map(([why, args]) => html`<li><p>${why}</p>${copyable(commandLine(scope, args))}</li>`);
  return list.length > 0 && section(title, html`<ol class="steps">${items}</ol>`);
}

/** From a WDL file to a test that has passed and shows on the site. */
export function firstTest(scope: Scope): Content {
  const steps: Suggestion[] = [
    ["Write a starting suite for your WDL, in the folder tests.", ["wdl", "test", "--init", "MAIN.wdl"]],
    ["Put small files of your own where it says, and pin them.", ["pin", "tests/MAIN.fixture.json"]],
    ["Pin the images that the tasks name.", ["images", "lock", "tests"]],
    ["Fetch those images.", ["images", "pull", "tests"]],
    [
      "Record what the WDL gives as the suite's assertions, and review them.",
      ["wdl", "test", "tests", "--yes", "--update"],
    ],
    ["Run the test, and keep its evidence.", ["wdl", "test", "tests", "--yes", "--out", "EVIDENCE"]],
    ["Show the result here.", ["center", "--out", "SITE", "--evidence", "EVIDENCE"]],
  ];
  return suggest(scope, steps, "Your first fixture test");
}
