import { detectionsPath, inSample, outcomesPath } from "../comparison/run/layout.ts";
import { POOL } from "../scoring/bins.ts";
import { type ErrorLine, spellVariant, stratificationsOf } from "../scoring/outcomes/error-line.ts";
import type { CallsetKey } from "../scoring/rows.ts";
import { samplesOf } from "../scoring/scores.ts";
import type { Check } from "./checks.ts";
import { obstacleTo, tableAt } from "./comparability.ts";
import type { ScoredRun } from "./scored-run.ts";
import {
  type AlleleList,
  CHANGES,
  type ChangeKind,
  type Changes,
  type Finding,
  type Findings,
  type NotCompared,
  readFindings,
} from "./variant-changes.ts";

/** Enough to see a pattern. `changes.tsv` and the outcome tables have them all. */
const NAMED = { callset: 200, check: 50 };

/** What can lower each metric. */
const CAUSES: Record<string, Finding[] | undefined> = {
  recall: ["lost", "missed"],
  precision: ["newly_false", "false_calls"],
  f1: ["lost", "newly_false", "missed", "false_calls"],
};

export interface Change extends CallsetKey {
  kind: ChangeKind;
  variant: ErrorLine;
  /** Its bins, and those of its stratifications that a check is on. */
  strata: string[];
}

export interface Inquiry {
  run: ScoredRun;
  /** The earlier run, or why there is none. */
  baseline: ScoredRun | NotCompared;
  named: boolean;
  /** Gets every change, if variants are `named`. */
  onChange?(change: Change): void;
}

/** Finds what changed in each callset, and gives each failed check the variants of its own type and stratum. */
export async function explain(judged: readonly Check[], inquiry: Inquiry) {
  const checks = judged.map((it) => ({ ...it }));
  const stratifications = stratificationsOf(inquiry.run.scores.rows);
  const gated = stratifications.filter((name) => checks.some(({ stratum }) => stratum === name));
  const changes: Changes[] = [];
  // One at a time, so that the order of the changes is fixed.
  for (const { sample, callsets } of samplesOf(inquiry.run.scores))
    for (const { callset } of callsets) {
      const failed = checks.filter((it) => !it.passed && it.callset === callset && [sample, POOL].includes(it.sample));
      changes.push(await changesOf({ sample, callset }, failed, { ...inquiry, stratifications, gated }));
    }
  return { checks, changes };
}

async function changesOf(
  key: CallsetKey,
  failed: Check[],
  { run, baseline, named, onChange, stratifications, gated }: Inquiry & Record<"stratifications" | "gated", string[]>,
): Promise<Changes> {
  const tableOf = (from: ScoredRun, pathOf: typeof outcomesPath) => {
    const table = tableAt(from, inSample(key.sample, pathOf(key.callset)));
    return table && { ...table, stratifications };
  };
  const add = (findings: Findings, finding: Finding, most: number, spell: () => string) => {
    findings[finding] ??= none();
    const list = findings[finding];
    if (list.count++ < most && named) list.alleles.push(spell());
  };
  const not_compared = "code" in baseline ? baseline : obstacleTo(key, run, baseline);
  const [outcomes, detections] = [tableOf(run, outcomesPath), tableOf(run, detectionsPath)];
  const earlier = "code" in baseline || not_compared ? undefined : tableOf(baseline, outcomesPath);
  const known: Finding[] = outcomes ? [...(earlier ? CHANGES : []), "missed", "false_calls"] : [];
  const findings: Findings = Object.fromEntries(known.map((finding) => [finding, none()]));
  if (outcomes)
    await readFindings(outcomes, earlier, (finding, line) => {
      add(findings, finding, NAMED.callset, () => spellVariant(line()));
      for (const check of failed) {
        if (!CAUSES[check.metric ?? ""]?.includes(finding) || !isCounted(line(), check)) continue;
        check.variants ??= {};
        add(check.variants, finding, NAMED.check, () => describe(line(), check.sample === POOL ? key.sample : ""));
      }
      const kind = named && CHANGES.find((it) => it === finding);
      if (kind) onChange?.({ ...key, kind, variant: line(), strata: strataOf(line(), gated) });
    });
  const listed: Findings = { missed: none() };
  if (detections)
    await readFindings(detections, undefined, (finding, line) =>
      add(listed, finding, NAMED.callset, () => spellVariant(line())),
    );
  return { ...key, ...findings, not_detected: detections && listed.missed, not_compared };
}

const none = (): AlleleList => ({ count: 0, alleles: [] });

/** Where a table does not give strata, no variant is put under a check on one. */
function isCounted({ type, strata }: ErrorLine, check: Check): boolean {
  return [type, "all"].includes(check.type ?? "") && (check.stratum === "all" || !!strata?.has(check.stratum ?? ""));
}

function strataOf({ strata }: ErrorLine, gated: readonly string[]): string[] {
  return strata ? [...strata.bins, ...gated.filter(strata.has)] : [];
}

function describe(line: ErrorLine, sample?: string): string {
  const remarks = [sample, line.reason !== "." && line.reason].filter(Boolean).join(", ");
  return remarks ? `${spellVariant(line)} (${remarks})` : spellVariant(line);
}
