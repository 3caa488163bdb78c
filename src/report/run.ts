import { formatBytes, formatCount } from "../core/text.ts";
import { tally } from "../execution/tally.ts";
import type { RunDetail } from "../wdl/runs/detail.ts";
import type { Summary } from "../wdl/runs/summaries.ts";
import { type Block, facts, type Report } from "./model.ts";

const ENDINGS: Record<RunDetail["status"], [Report["outcome"], string]> = {
  running: ["neutral", "is running"],
  succeeded: ["pass", "succeeded"],
  failed: ["fail", "failed"],
  cancelled: ["fail", "was cancelled"],
  interrupted: ["fail", "was interrupted"],
};

export function runReport({ result, ...run }: RunDetail): Report {
  const [outcome, ending] = ENDINGS[run.status];
  return {
    outcome,
    title: `The run of ${run.bundle} ${ending}`,
    blocks: [
      facts({
        Run: run.id,
        Resumes: run.resumes,
        Started: run.started_at,
        Ended: run.finished_at,
        "Plan digest": run.plan_digest,
        "Manifest digest": run.manifest_digest,
        Evidence: run.out,
      }),
      taskTable(run.tasks),
      ...resultBlocks(result),
    ],
  };
}

/** Those that need a look come first, since a long table is cut. */
function taskTable(tasks: RunDetail["tasks"]): Block {
  const order = ["failed", "running", "stopped", "queued", "done"];
  const reused = tasks.filter((task) => task.reused).length;
  return {
    kind: "table",
    title: `Tasks: ${tally(tasks.map(({ state }) => state))}${reused > 0 ? `, ${formatCount(reused)} reused` : ""}`,
    columns: [
      { label: "Task" },
      { label: "State" },
      { label: "Attempts", numeric: true },
      { label: "Seconds", numeric: true },
    ],
    rows: tasks
      .toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))
      .map(({ call, state, problem, reused, attempt, seconds }) => [
        call,
        reused ? "reused" : state === "failed" ? `failed: ${problem}` : state,
        String(attempt),
        seconds?.toFixed(1) ?? "",
      ]),
  };
}

export function resultBlocks(result: RunDetail["result"]): Block[] {
  return [
    ...summaryBlocks(result?.summaries ?? []),
    {
      kind: "table",
      title: "Outputs",
      columns: [{ label: "File" }, { label: "Size", numeric: true }, { label: "May be uploaded" }],
      rows: (result?.artifacts ?? []).flatMap(({ files, disclosed }) =>
        files.map(({ path, size }) => [path, formatBytes(size), disclosed ? "yes" : "no"]),
      ),
    },
  ];
}

function summaryBlocks(summaries: readonly Summary[]): Block[] {
  const fastqc = summaries.filter((summary) => summary.format === "fastqc-summary");
  const flagstats = summaries.filter((summary) => summary.format === "samtools-flagstat");
  return [
    {
      kind: "table",
      title: "FastQC",
      columns: [{ label: "File" }, { label: "Passed", numeric: true }, { label: "Failed" }, { label: "Warned" }],
      rows: fastqc.map(({ input, modules }) => {
        const names = (wanted: string) => modules.filter(({ state }) => state === wanted).map(({ name }) => name);
        return [input, String(names("PASS").length), names("FAIL").join(", "), names("WARN").join(", ")];
      }),
    },
    ...flagstats.map(
      ({ path, counts }): Block => ({
        kind: "table",
        title: `samtools flagstat (${path})`,
        columns: [{ label: "Reads" }, { label: "QC passed", numeric: true }, { label: "QC failed", numeric: true }],
        rows: counts.map(({ name, qc_passed, qc_failed }) => [name, formatCount(qc_passed), formatCount(qc_failed)]),
      }),
    ),
  ];
}
