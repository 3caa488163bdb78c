import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { digestOf, sha256 } from "../../src/core/digest.ts";
import { appended, formatLedger, parseLedger } from "../../src/lockbox/ledger.ts";
import { branchLedger } from "../../src/lockbox/ledger-branch.ts";
import { fileLedger } from "../../src/lockbox/ledger-file.ts";
import { recordBudget, recordResult, requestOpening } from "../../src/lockbox/openings.ts";
import { tempFolder, writeFiles } from "../support/files.ts";
import { codesFrom, problemsFrom, testHost } from "../support/host.ts";

const truth = [sha256("truth")];
const KEYS = ["the identity"];
const git = (cwd, ...args) => execaSync("git", args, { cwd }).stdout;

/** Each returns a way to reach one shared ledger as another job would. */
const PLACES = {
  "a file"() {
    const file = join(tempFolder(), "new", "ledger.jsonl");
    return () => fileLedger(file);
  },
  "a branch"(origin = tempFolder(), file = "ledger.jsonl") {
    git(origin, "init", "--bare");
    return () => {
      const cwd = tempFolder();
      git(cwd, "clone", origin, ".");
      return branchLedger(testHost(), { cwd, name: "ledger", file });
    };
  },
};

const budgeted = async (store, max, files = truth) => (await recordBudget(testHost(), store, files, max)).entry;
const question = (night) => digestOf({ night });
const open = (store, budget, night, files = truth) =>
  requestOpening(testHost(), store, KEYS, {
    truth: files,
    budget,
    run_id: "run",
    plan_digest: digestOf({}),
    frozen: [],
    question: question(night),
  });

describe.each(Object.keys(PLACES))("a ledger in %s", (place) => {
  it("lets one of several racing openings take the last of the budget", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 1);
    const outcomes = await Promise.all(
      [reach(), reach(), reach()].map((store) => codesFrom(() => open(store, budget, 1))),
    );
    expect(outcomes.map(String).sort()).toEqual(["", "budget_spent", "budget_spent"]);
    expect(parseLedger((await reach().read()).text).map(({ kind }) => kind)).toEqual(["budget", "opening"]);
  });

  it("records every racing opening that the budget allows", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 3);
    const opened = await Promise.all([reach(), reach(), reach()].map((store, night) => open(store, budget, night)));
    expect(opened.map(({ standing }) => standing.openings).sort()).toEqual([1, 2, 3]);
  });

  it("opens nothing without the plan's own budget entry", async () => {
    const store = PLACES[place]()();
    const elsewhere = await budgeted(PLACES["a file"]()(), 5);
    expect(await codesFrom(() => open(store, elsewhere, 1))).toEqual(["budget_missing"]);
    await budgeted(store, 99);
    expect(await codesFrom(() => open(store, elsewhere, 1))).toEqual(["budget_missing"]);
  });
});

describe("a budget", () => {
  it("is neither reset nor raised by sealing again, alone or with another file", async () => {
    const store = PLACES["a file"]()();
    await open(store, await budgeted(store, 1), 1);
    for (const files of [truth, [sha256("indels"), ...truth]])
      expect(await codesFrom(async () => open(store, await budgeted(store, 9, files), 2, files))).toEqual([
        "budget_spent",
      ]);
    const other = [sha256("another truth")];
    expect((await open(store, await budgeted(store, 9, other), 2, other)).standing.openings).toBe(1);
  });

  it.each([
    ["the identity's holder", KEYS, []],
    ["anyone else", ["a guess"], ["budget_spent"]],
  ])("is spared by a result that %s recorded: %#", async (_, keys, codes) => {
    const store = PLACES["a file"]()();
    const budget = await budgeted(store, 1);
    const { opening } = (await open(store, budget, 1)).standing;
    await recordResult(testHost(), store, keys, { truth, opening, question: question(1), result: { tp: 7 } });
    const again = async () =>
      expect(await open(store, budget, 1)).toMatchObject({ recorded: { tp: 7 }, standing: { opening, openings: 1 } });
    expect(await codesFrom(again)).toEqual(codes);
  });
});

describe("a ledger's text", () => {
  const entries = [1, 2, 3].reduce(
    (sofar, max_openings) => appended(sofar, { kind: "budget", truth, max_openings }),
    [],
  );
  const text = formatLedger(entries);

  it("reads the same with a byte-order mark, trailing spaces and blank lines", () => {
    expect(parseLedger(`\ufeff${text.replaceAll("\n", " \n\t\n")}`)).toEqual(entries);
  });

  it("reads the same after a checkout on Windows", () => {
    expect(parseLedger(text.replaceAll("\n", "\r\n"))).toEqual(entries);
  });

  it.each([
    ["a changed first line", text.replace('"max_openings":1', '"max_openings":9'), 1],
    ["a changed last line", text.replace('"max_openings":3', '"max_openings":9'), 3],
    ["a removed line", formatLedger(entries.toSpliced(1, 1)), 2],
    ["moved lines", formatLedger(entries.toReversed()), 1],
    ["a torn line", text.slice(0, -9), 3],
  ])("is refused with %s", async (_, edited, line) => {
    expect(await problemsFrom(() => parseLedger(edited))).toMatchObject([{ code: "ledger_invalid", line }]);
  });
});

describe("a ledger's branch", () => {
  it("keeps its other files and its history", async () => {
    const origin = tempFolder();
    await budgeted(PLACES["a branch"](origin, "a.jsonl")(), 1);
    await budgeted(PLACES["a branch"](origin, "b.jsonl")(), 1);
    expect(git(origin, "ls-tree", "--name-only", "ledger")).toBe("a.jsonl\nb.jsonl");
    expect(git(origin, "rev-list", "--count", "ledger")).toBe("2");
  });

  it("opens nothing when the push is refused, and says why", async () => {
    const origin = tempFolder();
    const store = PLACES["a branch"](origin)();
    const budget = await budgeted(store, 1);
    writeFiles(origin, { "hooks/pre-receive": "#!/bin/sh\necho read-only >&2; exit 1\n" });
    expect(await problemsFrom(() => open(store, budget, 1))).toMatchObject([
      { code: "ledger_unreachable", message: expect.stringContaining("read-only") },
    ]);
  });
});
