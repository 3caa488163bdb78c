import { digestOf } from "../../../core/digest.ts";
import type { Problem } from "../../../core/problems.ts";
import type { Miniwdl } from "../bridge/miniwdl.ts";
import { type Finding, Loading } from "../loading.ts";
import type { WdlSource } from "../source.ts";
import { connect, type Outline } from "./connect.ts";
import { salvage } from "./salvage.ts";
import type { Graph } from "./schema.ts";

/** The graph of a source's entry file. With problems, it is partial and lists them as diagnostics. */
export async function graphSource(miniwdl: Miniwdl, source: WdlSource): Promise<{ graph: Graph; problems: Problem[] }> {
  const loading = new Loading(source);
  const typed = await miniwdl.request<{ errors: Finding[]; outline: Outline | null }>(
    "outline.typed",
    loading.request,
    { read: loading.read },
  );
  const text = loading.files.get(source.entry)?.text ?? "";
  const outline = typed.outline ?? (await salvage(miniwdl, text));
  const problems = loading.problems(typed.errors);
  // A graph is the same wherever its files lie.
  const nameOf = (file?: string) => [...loading.files.values()].find((it) => it.file === file)?.name;
  const content = {
    schema: "benchlock.graph.v1" as const,
    entry: source.entry,
    workflow: outline?.workflow?.name ?? null,
    wdl_version: outline?.wdl_version ?? null,
    complete: problems.length === 0,
    ...(outline ? connect(outline, text) : { nodes: [], edges: [] }),
    diagnostics: problems.map(({ code, message, file, line, column }) => ({
      code,
      message,
      file: nameOf(file),
      line,
      column,
    })),
    source_digest: loading.digest,
  };
  return { graph: { ...content, digest: digestOf(content) }, problems };
}
