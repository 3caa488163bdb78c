import { setTimeout } from "node:timers/promises";
import { rewriteDocument } from "../../core/document.ts";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import type { Fixture } from "../fixtures/fixture.ts";
import { RECORDED } from "../fixtures/rules.ts";
import type { Assertion } from "../fixtures/schema.ts";
import { type Finished, judge } from "./observe.ts";
import type { Verdict } from "./schema.ts";
import { suggestAssertions, weakerThan } from "./suggest.ts";

export interface Assessment {
  verdicts: Verdict[];
  problems: Problem[];
  warnings: Problem[];
}

/** Waits for the clock to show another second, and gives an environment in which the local date is another day's. */
export async function anotherTime(): Promise<Record<string, string>> {
  await setTimeout(1000);
  // A POSIX zone counts hours to the west.
  return { TZ: new Date().getUTCHours() < 12 ? "GMT+12" : "GMT-12" };
}

/**
 * Fills in a fixture's assertions from one run, and holds them against a second. One that the author wrote must hold in
 * both. Where benchlock chose it, a weaker one takes its place.
 */
export async function recordAssertions(
  host: Host,
  fixture: Fixture,
  run: Finished,
  again: Finished,
): Promise<Assessment> {
  const written = fixture.value.assertions;
  const chosen = written.length === 0;
  const unstable = new Set<string>();
  async function settle(assertion: Assertion): Promise<Verdict[]> {
    const first = recorded(await judge(host, run, assertion));
    // A log may well be empty, and then there is nothing to hold it to.
    if (!first.passed) return chosen && assertion.kind === "not_empty" ? [] : [first];
    if ((await judge(host, again, first.assertion)).passed) return [first];
    unstable.add("output" in assertion ? `The output ${assertion.output}` : "The failure");
    return chosen ? settleAll(weakerThan(first.assertion)) : [first];
  }
  const settleAll = async (assertions: Assertion[]) => (await Promise.all(assertions.map(settle))).flat();
  const verdicts = await settleAll(chosen ? suggestAssertions(run) : written);
  const found = [...unstable].sort().map((what) =>
    problem("output_unstable", `${what} differs between two runs, so its content is not recorded.`, {
      ...fixture.locate(["assertions"]),
      hint: "Assert a part that stays with `contains`, or have the task leave out its dates and fix its seeds.",
    }),
  );
  return { verdicts, problems: chosen ? [] : found, warnings: chosen ? found : [] };
}

/** The verdict as it is once its assertion holds what was observed. */
function recorded(verdict: Verdict): Verdict {
  const { assertion, observed } = verdict;
  if (!RECORDED[assertion.kind] || typeof observed === "string") return verdict;
  return { assertion: { ...assertion, ...(observed as object) }, observed, passed: true };
}

export function writeAssertions(fixture: Fixture, assertions: readonly Assertion[]): void {
  if (JSON.stringify(assertions) === JSON.stringify(fixture.value.assertions)) return;
  rewriteDocument(fixture, { ...(fixture.written as object), assertions });
}
