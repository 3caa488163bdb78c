import { formatBytes, formatCount } from "../core/text.ts";
import type { RunPlan } from "../wdl/runs/plan-schema.ts";
import type { Shortfall } from "../wdl/runs/shortfalls.ts";
import type { Graph } from "../wdl/source/graph/schema.ts";
import { renderMermaid } from "./graph-mermaid.ts";
import { type Block, facts } from "./model.ts";

const LIMITS = { budget: "the budget", machine: "this machine", benchlock: "benchlock" };

const amount = (name: string, value: number) => (name.endsWith("_bytes") ? formatBytes(value) : formatCount(value));

/** Everything that an approver signs for. */
export function planBlocks(plan: RunPlan, graph?: Graph): Block[] {
  const { bundle, runner, files, disclose } = plan;
  const staged = new Set<unknown>([...files.map((file) => file.staged), ...(plan.folders ?? [])]);
  const values = Object.entries(plan.inputs).filter(([, value]) => [value].flat(9).some((it) => !staged.has(it)));
  const severalRoots = files.some(({ root }) => root > 0);
  return [
    facts({
      Bundle: `${bundle.name}, ${bundle.digest}`,
      Inputs: `${formatBytes(files.reduce((sum, { size }) => sum + size, 0))}, bound by ${plan.bind === "stat" ? "size, times, device and inode" : "content"}`,
      Runner: `miniwdl ${runner.miniwdl} on Python ${runner.python}, benchlock ${plan.benchlock_version}`,
      Sandbox: `${plan.profile} profile, no network`,
      "May be uploaded": ["the plan, manifest, file names, checksums and QC summaries", ...disclose].join("; "),
    }),
    ...(graph ? [{ kind: "code", title: "Workflow", language: "mermaid", text: renderMermaid(graph) } as const] : []),
    {
      kind: "table",
      title: "Input files",
      columns: [{ label: "Input" }, { label: "File" }, { label: "Size", numeric: true }, { label: "Bound to" }],
      rows: files.map(({ input, root, path, size, sha256, stat }) => [
        input,
        severalRoots ? `root ${root}: ${path}` : path,
        formatBytes(size),
        sha256 ?? `inode ${stat?.inode} of device ${stat?.device}`,
      ]),
    },
    {
      kind: "table",
      title: "Local copies of URLs",
      columns: [{ label: "URL" }, { label: "Bound to" }],
      rows: Object.entries(plan.urls ?? {}),
    },
    {
      kind: "table",
      title: "Other inputs",
      columns: [{ label: "Input" }, { label: "Value" }],
      rows: values.map(([name, value]) => [name, JSON.stringify(value)]),
    },
    {
      kind: "list",
      title: "Images",
      items: plan.images.map(({ named, runs, remapped }) =>
        remapped ? `${runs}, which the settings put in place of ${named}` : runs,
      ),
    },
    {
      kind: "table",
      title: "Budgets",
      columns: [{ label: "Budget" }, { label: "Limit", numeric: true }],
      rows: Object.entries(plan.budgets).map(([name, limit]) => [name, amount(name, limit)]),
    },
  ];
}

export function shortfallTable(shortfalls: readonly Shortfall[]): Block {
  return {
    kind: "table",
    title: "Tasks that would get less than they ask for",
    columns: [
      { label: "Task" },
      { label: "Of" },
      { label: "Asks", numeric: true },
      { label: "Gets", numeric: true },
      { label: "Limited by" },
    ],
    rows: shortfalls.map(({ task, resource, asked, given, limit }) => [
      task,
      resource,
      amount(resource, asked),
      amount(resource, given),
      LIMITS[limit],
    ]),
  };
}
