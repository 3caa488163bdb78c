import { formatBytes, formatCount } from "../core/text.ts";
import { tally } from "../execution/tally.ts";
import type { RunDetail } from "../wdl/runs/detail.ts";
import { type Block, facts, type Report } from "./model.ts";
import { numeric, table } from "./table.ts";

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
  const title = `Tasks: ${tally(tasks.map(({ state }) => state))}${reused > 0 ? `, ${formatCount(reused)} reused` : ""}`;
  const sorted = tasks.toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
  return table(title, sorted, {
    Task: (it) => it.call,
    State: (it) => (it.reused ? "reused" : it.state === "failed" ? `failed: ${it.problem}` : it.state),
    Attempts: numeric((it) => it.attempt),
    Seconds: numeric((it) => it.seconds?.toFixed(1)),
  });
}

export function resultBlocks(result: RunDetail["result"]): Block[] {
  const { summaries = [], artifacts = [] } = result ?? {};
  const fastqc = summaries.filter((summary) => summary.format === "fastqc-summary");
  const flagstats = summaries.filter((summary) => summary.format === "samtools-flagstat");
  const modulesIn = ({ modules }: (typeof fastqc)[number], wanted: string) =>
    modules.filter(({ state }) => state === wanted).map(({ name }) => name);
  const outputs = artifacts.flatMap(({ files, disclosed }) => files.map((file) => ({ ...file, disclosed })));
  return [
    table("FastQC", fastqc, {
      File: (it) => it.input,
      Passed: numeric((it) => modulesIn(it, "PASS").length),
      Failed: (it) => modulesIn(it, "FAIL").join(", "),
      Warned: (it) => modulesIn(it, "WARN").join(", "),
    }),
    ...flagstats.map(({ path, counts }) =>
      table(`samtools flagstat (${path})`, counts, {
        Reads: (it) => it.name,
        "QC passed": numeric((it) => it.qc_passed),
        "QC failed": numeric((it) => it.qc_failed),
      }),
    ),
    table("Outputs", outputs, {
      File: (it) => it.path,
      Size: numeric((it) => formatBytes(it.size)),
      "May be uploaded": (it) => (it.disclosed ? "yes" : "no"),
    }),
  ];
}
