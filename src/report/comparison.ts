import { isPrecomputed } from "../comparison/comparators/index.ts";
import type { CallsetRecord, CommandRecord, Journal, RegionsRecord } from "../comparison/run/journal.ts";
import { keyOf } from "../comparison/run/layout.ts";
import { formatBytes, formatCount, plural } from "../core/text.ts";
import type { IsolationRecord } from "../isolation/spec.ts";
import type { Agreement, Row } from "../scoring/rows.ts";
import { type Block, facts, type Report } from "./model.ts";
import { genotypeRemark, totalsTable } from "./scores.ts";
import { validationTables } from "./study.ts";
import { table } from "./table.ts";

export interface RunSummary extends Journal {
  status: string;
  plan_digest: string;
  manifest_digest: string;
  out: string;
  isolation: IsolationRecord | null;
  rows?: Row[];
  agreement?: Agreement[];
  genotypes_compared?: boolean;
  problems?: readonly unknown[];
}

export function runReport(run: RunSummary, titles: { pass: string; fail: string }): Report {
  const outcome = run.problems?.length ? "fail" : "pass";
  const { regions, samples = [] } = run;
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
        "Scored regions": regions && describeRegions(regions),
        ...Object.fromEntries(samples.map(({ id, regions }) => [`Regions of ${id}`, describeRegions(regions)])),
        Sandbox: run.isolation && describeIsolation(run.isolation),
      }),
      callsetTable(run),
      totalsTable(run.rows ?? []),
      ...validationTables(run),
      table("Tools", run.tools, {
        "In the plan": (it) => it.at,
        Version: (it) => it.version.split("\n", 1).join().slice(0, 80),
      }),
    ],
  };
}

export function describeIsolation({ driver, established, probes, controls }: IsolationRecord): string {
  if (!established) return `${driver}: tools could read the truth and use the network`;
  const absent = Object.keys(controls).filter((control) => controls[control] === "absent");
  const passed = plural(probes.filter(({ result }) => result === "pass").length, "probe");
  return `${driver}, ${passed} passed${absent.length > 0 ? `; optional controls absent: ${absent.join(", ")}` : ""}`;
}

function describeRegions({ effective_bases, confident_bases }: RegionsRecord): string {
  return `${formatCount(effective_bases)} of ${plural(confident_bases, "confident base")}, proven`;
}

function totalSize(files: readonly { size: number }[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function callsetTable({ callsets, evaluations }: Journal): Block {
  const state = (record: (CommandRecord & Pick<CallsetRecord, "tasks">) | undefined) => {
    if (!record) return "not run";
    const steps = [...record.steps, ...(record.tasks ?? [])];
    const seconds = steps.reduce((sum, step) => sum + step.seconds, 0);
    if (record.outputs.length === 0) return "failed";
    return steps.length > 0 ? `${seconds.toFixed(1)} s` : "done";
  };
  return table("Callsets", callsets, {
    Sample: callsets.some((it) => it.sample_id !== undefined) && ((it) => it.sample_id),
    Comparator: (it) => it.id,
    "Declared engine": (it) => it.declared_engine,
    Calling: (it) => (isPrecomputed(it) ? "precomputed" : state(it)),
    Evaluation: (it) => state(evaluations.find((record) => keyOf(record) === keyOf(it))),
  });
}
