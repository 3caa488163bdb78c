import { isPrecomputed } from "../comparison/comparators/index.ts";
import type { CommandRecord, Journal } from "../comparison/run/journal.ts";
import { formatBytes, formatCount, plural } from "../core/text.ts";
import type { IsolationRecord } from "../isolation/spec.ts";
import type { Row } from "../scoring/rows.ts";
import { type Block, facts, type Report } from "./model.ts";
import { genotypeRemark, totalsTable } from "./scores.ts";

export interface RunSummary extends Journal {
  status: string;
  plan_digest: string;
  manifest_digest: string;
  out: string;
  isolation: IsolationRecord | null;
  rows?: Row[];
  genotypes_compared?: boolean;
  problems?: readonly unknown[];
}

export function runReport(run: RunSummary, titles: { pass: string; fail: string }): Report {
  const outcome = run.problems?.length ? "fail" : "pass";
  const { regions } = run;
  return {
    outcome,
    title: run.rows ? `${titles[outcome]} ${genotypeRemark(run)}` : titles[outcome],
    blocks: [
      facts({
        Status: run.status,
        "Plan digest": run.plan_digest,
        "Manifest digest": run.manifest_digest,
        Evidence: run.out,
        Inputs:
          run.inputs.length > 0
            ? `${plural(run.inputs.length, "file")}, ${formatBytes(totalSize(run.inputs))}, as pinned`
            : undefined,
        "Effective regions":
          regions &&
          `${formatCount(regions.effective_bases)} of ${plural(regions.confident_bases, "confident base")}, proven`,
        Sandbox: run.isolation && describeIsolation(run.isolation),
      }),
      callsetTable(run),
      totalsTable(run.rows ?? []),
      {
        kind: "table",
        title: "Tools",
        columns: [{ label: "In the plan" }, { label: "Version" }],
        rows: run.tools.map(({ at, version }) => [at, version.split("\n", 1).join().slice(0, 80)]),
      },
    ],
  };
}

export function describeIsolation({ driver, established, probes, controls }: IsolationRecord): string {
  if (!established) return `${driver}: tools could read the truth and use the network`;
  const absent = Object.keys(controls).filter((control) => controls[control] === "absent");
  const passed = plural(probes.filter(({ result }) => result === "pass").length, "probe");
  return `${driver}, ${passed} passed${absent.length > 0 ? `; absent: ${absent.join(", ")}` : ""}`;
}

function totalSize(files: readonly { size: number }[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function callsetTable({ callsets, evaluations }: Journal): Block {
  const state = (record: CommandRecord | undefined) => {
    if (!record) return "not run";
    const seconds = record.steps.reduce((sum, step) => sum + step.seconds, 0);
    if (record.outputs.length === 0) return "failed";
    return record.steps.length > 0 ? `${seconds.toFixed(1)} s` : "done";
  };
  return {
    kind: "table",
    title: "Callsets",
    columns: [{ label: "Comparator" }, { label: "Declared engine" }, { label: "Calling" }, { label: "Evaluation" }],
    rows: callsets.map((callset) => [
      callset.id,
      callset.declared_engine,
      isPrecomputed(callset) ? "precomputed" : state(callset),
      state(evaluations.find(({ id }) => id === callset.id)),
    ]),
  };
}
