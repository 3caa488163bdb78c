import { plural, some } from "../core/text.ts";
import type { Provenance } from "../evidence/provenance.ts";
import type { Program, RunRecord } from "../gate/run-record.ts";
import type { Verdict } from "../gate/verdict.ts";
import { describeIsolation } from "./comparison.ts";
import { type Block, facts, type Table } from "./model.ts";
import { sampleColumn, table, withoutEmptyColumns } from "./table.ts";

type Recorded = Omit<Verdict, "verdict">;

const formatTime = (time: string) => `${time.slice(0, 19).replace("T", " ")} UTC`;

function describeCommit({ commit, clean }: Provenance, length?: number): string | undefined {
  return commit && `${commit.slice(0, length)}${clean === false ? ", with uncommitted changes" : ""}`;
}

function describeOrigin(provenance: Provenance | undefined): string[] {
  if (!provenance) return [];
  const commit = describeCommit(provenance, 12);
  return [formatTime(provenance.started_at), ...(commit ? [`commit ${commit}`] : [])];
}

export function subtitleOf({ run, evaluator }: Recorded): string {
  const samples = run.truths.some(({ sample }) => sample) ? [plural(run.truths.length, "sample")] : [];
  const callsets = plural(run.callers.length, "callset");
  return [...describeOrigin(run.provenance), run.assembly, callsets, ...samples, evaluator].filter(Boolean).join(" · ");
}

export function sandboxCautions({ callers, isolation, evaluator_programs }: RunRecord): string[] {
  const named = (sandboxed: boolean | null) =>
    callers.filter((it) => it.sandboxed === sandboxed).map((it) => it.callset);
  const unconfined = evaluator_programs.length > 0 && !isolation?.established;
  const [exposed, given] = [[...named(false), ...(unconfined ? ["the evaluator"] : [])], named(null)];
  const whose = given.length === callers.length ? "" : ` of ${some(given)}`;
  return [
    ...(exposed.length > 0 ? [`No sandbox: ${some(exposed)} could read the truth and use the network.`] : []),
    ...(given.length > 0
      ? [`The calls${whose} were made outside benchlock, so nothing shows that their caller could not read the truth.`]
      : []),
  ];
}

const versionsOf = (programs: readonly Program[]) =>
  [...new Set(programs.map(({ version }) => version.split("\n", 1).join().slice(0, 120)))].join("; ");

export function recordBlocks(verdict: Recorded): Block[] {
  const { run, plan_digest, policy_digest, baseline_manifest_digest: baseline, baseline_sha256: pinned } = verdict;
  const { provenance, isolation, ledger } = run;
  return [
    facts(
      {
        Started: provenance ? formatTime(provenance.started_at) : "not recorded",
        Finished: provenance && formatTime(provenance.finished_at),
        Commit: (provenance && describeCommit(provenance)) ?? "not recorded",
        "CI run": provenance?.ci_run,
        Assembly: run.assembly,
        Evaluator: [verdict.evaluator, versionsOf(run.evaluator_programs)].filter(Boolean).join(", version "),
        Sandbox: isolation ? describeIsolation(isolation) : "none, since this run started no tool",
        Lockbox: ledger && `${ledger.openings} of ${ledger.max_openings} openings used, at ledger entry ${ledger.head}`,
        Evidence: verdict.whole
          ? "whole and verified"
          : "partial: its aggregate scores are verified, and its variants were withheld",
        "Manifest digest": verdict.manifest_digest,
        "Plan digest": plan_digest,
        "Policy digest": policy_digest === plan_digest ? undefined : policy_digest,
        "Baseline run": baseline && [...describeOrigin(verdict.baseline_provenance), baseline].join(", "),
        "Pinned baseline": pinned && `${verdict.baseline_file}, sha256:${pinned}`,
      },
      "Record",
    ),
    withoutEmptyColumns(callersTable(run)),
    truthTable(run),
  ];
}

function callersTable({ callers }: RunRecord): Table {
  return table("Callers", callers, {
    Callset: (it) => it.callset,
    "Declared engine": (it) => it.declared_engine,
    Version: (it) => versionsOf(it.programs) || "not stated",
    Ran: ({ sandboxed }) => (sandboxed === null ? "elsewhere" : sandboxed ? "in a sandbox" : "with no sandbox"),
    "Image or hash": (it) => [...new Set(it.programs.flatMap(({ pin }) => pin ?? []))].join("; "),
  });
}

function truthTable({ truths }: RunRecord): Block {
  const files = truths.flatMap(({ sample, truth, regions }) => [
    ...truth.map((it) => ({ ...it, sample, holds: "Variants" })),
    ...regions.map((it) => ({ ...it, sample, holds: "Regions" })),
  ]);
  return table("Truth", files, {
    Sample: sampleColumn(files),
    Holds: (it) => it.holds,
    File: (it) => it.name,
    "SHA-256": (it) => it.sha256,
  });
}
