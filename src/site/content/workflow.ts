import type { Content } from "../../authoring/drafts/content.ts";
import type { Problem } from "../../core/problems.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { type Description, declaredIn, describeSource } from "../../wdl/source/describe.ts";
import { graphSource } from "../../wdl/source/graph/build.ts";
import type { Graph } from "../../wdl/source/graph/schema.ts";
import type { WdlSource } from "../../wdl/source/source.ts";

/** WDL to be shown. What takes miniwdl is absent where there is none. */
export interface Workflow {
  entrypoint: string;
  files: Content["files"];
  graph?: Graph;
  /** Of every file, whether or not the workflow calls them. */
  tasks?: string[];
  declared?: Pick<Description, "inputs" | "outputs" | "description">;
  diagnostics?: Problem[];
}

export async function examine(miniwdl: Miniwdl, source: WdlSource, workflow: Workflow): Promise<void> {
  const { graph } = await graphSource(miniwdl, source);
  workflow.graph = graph;
  if (graph.complete && graph.workflow) workflow.declared = await describeSource(miniwdl, source);
  workflow.tasks = [];
  for (const { text } of workflow.files) workflow.tasks.push(...(await declaredIn(miniwdl, text)).tasks);
}

/** The names by which a search finds it. */
export function namesIn({ graph, tasks = [] }: Workflow): string[] {
  return [...new Set([...tasks, ...(graph?.nodes.flatMap(({ callee }) => callee ?? []) ?? [])])];
}
