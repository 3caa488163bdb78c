import { formatBytes, formatCount } from "../core/text.ts";
import type { RunPlan } from "../wdl/runs/plan-schema.ts";
import type { Shortfall } from "../wdl/runs/shortfalls.ts";
import type { Graph } from "../wdl/source/graph/schema.ts";
import { renderMermaid } from "./graph-mermaid.ts";
import { type Block, facts } from "./model.ts";
import { numeric, table } from "./table.ts";

const LIMITS = { budget: "the budget", machine: "this machine", benchlock: "benchlock" };

const amount = (name: string, value: number) => (name.endsWith("_bytes") ? formatBytes(value) : formatCount(value));

/** Everything that an approver signs for. */
export function planBlocks(plan: RunPlan, graph?: Graph): Block[] {
  const { bundle, runner, files, disclose } = plan;
  const staged = new Set<unknown>([...files.map((file) => file.staged), ...(plan.folders ?? [])]);
  // An empty list is shown too, since it replaces the workflow's default.
  const isFiles = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 && value.every(isFiles) : staged.has(value);
  const values = Object.entries(plan.inputs).filter(([, value]) => !isFiles(value));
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
    table("Input files", files, {
      Input: (it) => it.input,
      File: ({ root, path }) => (severalRoots ? `root ${root}: ${path}` : path),
      Size: numeric((it) => formatBytes(it.size)),
      "Bound to": ({ sha256, stat }) => sha256 ?? `inode ${stat?.inode} of device ${stat?.device}`,
    }),
    table("Local copies of URLs", Object.entries(plan.urls ?? {}), {
      URL: ([url]) => url,
      "Bound to": ([, pin]) => pin,
    }),
    table("Other inputs", values, { Input: ([name]) => name, Value: ([, value]) => JSON.stringify(value) }),
    {
      kind: "list",
      title: "Images",
      items: plan.images.map(({ named, runs, remapped }) =>
        remapped ? `${runs}, which the settings put in place of ${named}` : runs,
      ),
    },
    table("Budgets", Object.entries(plan.budgets), { Budget: ([name]) => name, Limit: numeric((it) => amount(...it)) }),
  ];
}

export function shortfallTable(shortfalls: readonly Shortfall[]): Block {
  return table("Tasks that would get less than they ask for", shortfalls, {
    Task: (it) => it.task,
    Of: (it) => it.resource,
    Asks: numeric((it) => amount(it.resource, it.asked)),
    Gets: numeric((it) => amount(it.resource, it.given)),
    "Limited by": (it) => LIMITS[it.limit],
  });
}
