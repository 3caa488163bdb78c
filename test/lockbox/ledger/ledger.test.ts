import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { digestOf, sha256 } from "../../../src/core/digest.ts";
import { branchLedger } from "../../../src/evidence/ledger/branch.ts";
import { fileLedger } from "../../../src/evidence/ledger/file.ts";
import { MAX_LEDGER_BYTES } from "../../../src/evidence/ledger/store.ts";
import { isOverdue, PATIENCE_MS } from "../../../src/lockbox/ledger/attempts.ts";
import { appended, formatLedger, parseLedger } from "../../../src/lockbox/ledger/entries.ts";
import { recordBudget, recordFailure, recordResult, requestOpening } from "../../../src/lockbox/ledger/openings.ts";
import { updateLedger } from "../../../src/lockbox/ledger/update.ts";
import { clockAhead } from "../../support/clock.ts";
import { tempFolder, writeFiles } from "../../support/files.ts";
import { codesFrom, problemsFrom, testHost } from "../../support/host.ts";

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
const open = (store, budget, night, files = truth, known = 0) =>
  requestOpening(testHost(), store, KEYS, {
    truth: files,
    budget,
    run_id: "run",
    plan_digest: digestOf({}),
    frozen: [],
    question: question(night),
    known,
  });

const kindsIn = async (store) => parseLedger((await store.read()).text).map(({ kind }) => kind);
const answer = (store, opening, tp) =>
  recordResult(testHost(), store, KEYS, { truth, opening, question: question(1), result: { tp } });

describe.each(Object.keys(PLACES))("a ledger in %s", (place) => {
  it("lets one of several racing openings take the last of the budget", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 1);
    const outcomes = await Promise.all(
      [reach(), reach(), reach()].map((store, night) => codesFrom(() => open(store, budget, night))),
    );
    expect(outcomes.map(String).sort()).toEqual(["", "budget_spent", "budget_spent"]);
    expect(await kindsIn(reach())).toEqual(["budget", "opening"]);
  });

  it("records every racing opening that the budget allows", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 3);
    const opened = await Promise.all([reach(), reach(), reach()].map((store, night) => open(store, budget, night)));
    expect(opened.map(({ standing }) => standing.openings).sort()).toEqual([1, 2, 3]);
  });

  it("gives the opening of a job that died to one of those that wait, and its result to the rest", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 1);
    const { opening } = (await open(reach(), budget, 1)).standing;
    clockAhead(PATIENCE_MS);
    const waiting = [reach(), reach(), reach()].map((store) => open(store, budget, 1));
    expect(await Promise.race(waiting)).toMatchObject({ recorded: undefined, standing: { opening, openings: 1 } });
    await answer(reach(), opening, 7);
    expect((await Promise.all(waiting)).map(({ recorded }) => recorded?.tp).sort()).toEqual([7, 7, undefined]);
    expect(await kindsIn(reach())).toEqual(["budget", "opening", "resumption", "result", "repeat", "repeat"]);
  });

  it("gives a failure to the jobs that waited for it, and a new opening to a later one", async () => {
    const reach = PLACES[place]();
    const budget = await budgeted(reach(), 2);
    const { opening } = (await open(reach(), budget, 1)).standing;
    const waiting = codesFrom(() => open(reach(), budget, 1));
    await recordFailure(testHost(), reach(), { truth, opening, question: question(1), code: "step_failed" });
    expect(await waiting).toEqual(["opening_failed"]);
    expect((await open(reach(), budget, 1, truth, 3)).standing.openings).toBe(2);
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

describe("an opening without a result", () => {
  it("keeps the first result when a job that was taken for dead finishes too", async () => {
    const store = PLACES["a file"]()();
    const { opening } = (await open(store, await budgeted(store, 1), 1)).standing;
    await answer(store, opening, 7);
    expect((await answer(store, opening, 8)).recorded).toEqual({ tp: 7 });
    expect(await kindsIn(store)).toEqual(["budget", "opening", "result"]);
  });

  it.each([
    ["within the budget", 2, truth, []],
    ["beyond the budget", 1, truth, ["budget_spent"]],
    ["for another truth", 1, [sha256("another truth")], ["budget_spent"]],
  ])("is resumed only if the budget paid for it: %s", async (_, max, files, codes) => {
    const store = PLACES["a file"]()();
    await budgeted(store, 9, files);
    const budget = await budgeted(store, max);
    await open(store, budget, 1);
    const line = {
      truth: files,
      run_id: "run",
      plan_digest: digestOf({}),
      frozen: [],
      question: question(2),
      nonce: "",
    };
    await updateLedger(testHost(), store, () => ({ kind: "opening", ...line }));
    clockAhead(PATIENCE_MS);
    expect(await codesFrom(() => open(store, budget, 2))).toEqual(codes);
  });

  it.each([
    [1, PATIENCE_MS - 1, 0, false],
    [1, PATIENCE_MS, 0, true],
    [3, 4 * PATIENCE_MS - 1, 0, false],
    [3, 4 * PATIENCE_MS, 0, true],
    [1, -86_400_000, 2 * PATIENCE_MS - 1, false],
    [1, -86_400_000, 2 * PATIENCE_MS, true],
  ])("with %i attempts, the last %i ms old, is overdue after a wait of %i ms: %s", (count, age, waited, overdue) => {
    const attempts = Array(count).fill({ at: new Date(0).toISOString() });
    expect(isOverdue({ attempts }, age, waited)).toBe(overdue);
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

  it.each([
    ["reads a ledger of the largest size", 0, []],
    ["refuses a ledger of one byte more", 1, ["file_too_large"]],
  ])("%s", async (_, extra, codes) => {
    const origin = tempFolder();
    const store = PLACES["a branch"](origin)();
    await budgeted(store, 1);
    const { text, replace } = await store.read();
    await replace(text.padEnd(MAX_LEDGER_BYTES + extra, "\n".padStart(4096)));
    expect(await codesFrom(() => store.read())).toEqual(codes);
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
