import type { Problem } from "../../core/problems.ts";
import { callsOnly, drawingOf } from "../../report/graph-drawing.ts";
import { renderSvg } from "../../report/graph-svg.ts";
import { blocksHtml } from "../../report/html.ts";
import { type Content, Html, html } from "../../report/markup.ts";
import { table } from "../../report/table.ts";
import type { Graph, GraphNode } from "../../wdl/source/graph/schema.ts";
import type { Workflow } from "../content/workflow.ts";
import { highlight } from "./highlight.ts";
import { section } from "./parts.ts";

const READABLE_NODES = 24;
/** A longer table starts folded. */
const OPEN_ROWS = 15;

/** A line's anchor. Files go by number, since a path could be anything. */
function anchor({ files }: Workflow, file: string | undefined, line = 1): string {
  return `f${files.findIndex(({ path }) => path === file) + 1}-L${line}`;
}

/** The graph, and under it the source that each of its nodes leads into. */
export function workflowSection(workflow: Workflow): Content {
  const { graph, files, entrypoint } = workflow;
  const picture = graph?.nodes.length
    ? pictureOf(workflow, graph)
    : html`<p class="empty">${graph ? "Nothing could be drawn from this source." : "Graphs need miniwdl, which was not at hand when this site was built."}</p>`;
  const ordered = files.toSorted((a, b) => Number(b.path === entrypoint) - Number(a.path === entrypoint));
  return section("Workflow", [picture, ordered.map((file) => listing(workflow, file))]);
}

/** A large graph opens on its calls alone, since its inputs and outputs would make it too small to read. */
function pictureOf(workflow: Workflow, graph: Graph): Html {
  const link = ({ range }: GraphNode) => `#${anchor(workflow, workflow.entrypoint, range.line)}`;
  const draw = (drawn: Graph, name: string) =>
    html`<div class="graph ${name}" role="group" aria-label="Graph" tabindex="0">${new Html(renderSvg(drawn, { link }))}</div>`;
  const { nodes, arrows } = callsOnly(drawingOf(graph));
  const reduced = graph.nodes.length > READABLE_NODES && nodes.length > 0;
  return html`${reduced ? [draw({ ...graph, nodes, edges: arrows }, "calls"), draw(graph, "detailed")] : draw(graph, "")}
<p class="caption"><span>${!graph.complete && "The source is broken, so this is only what could be read. "}Choose a node to see its lines.</span>
${reduced && html`<label><input type="checkbox" data-detailed> Inputs and outputs</label>`}
<label class="zoom"><input type="checkbox" data-actual-size> Actual size</label></p>`;
}

function listing(workflow: Workflow, { path, text }: Workflow["files"][number]): Html {
  const isEntry = path === workflow.entrypoint;
  const ends = new Map(isEntry ? workflow.graph?.nodes.map(({ range }) => [range.line, range.end_line]) : []);
  const faults = (workflow.diagnostics ?? []).filter(({ file }) => file === path);
  const first = anchor(workflow, path).slice(0, -1);
  const lines = highlight(text.replace(/\r?\n$/, "").split(/\r\n?|\n/)).map((line, index) => {
    const until = ends.get(index + 1);
    const notes = faults
      .filter((it) => it.line === index + 1)
      .map(({ message }) => html`<span class="note">${message}</span>`);
    return html`<span class="line" id="${first}${index + 1}"${until && html` data-lines="${until - index}"`}>${line}\n${notes}</span>`;
  });
  return html`<details class="source"${(isEntry || faults.length > 0) && html` open`}><summary>${path}${isEntry && html` <small>entrypoint</small>`}</summary><pre tabindex="0"><code>${lines}</code></pre></details>`;
}

export function diagnosticsOf(workflow: Workflow): Content {
  const item = ({ file, line, message, code, hint }: Problem) =>
    html`<li><a href="#${anchor(workflow, file, line)}">${file}${line && `:${line}`}</a> ${message} <code>${code}</code>${hint && html`<p>${hint}</p>`}</li>`;
  const { diagnostics = [] } = workflow;
  return diagnostics.length > 0 && section("Problems", html`<ul class="problems alert">${diagnostics.map(item)}</ul>`);
}

export function interfaceOf({ declared }: Workflow): Content {
  // A call's optional inputs can be set too, but they would bury the workflow's own.
  const inputs = declared?.inputs.filter(({ name, required }) => required || !name.includes(".")) ?? [];
  const tables = [
    table("Inputs", inputs, {
      Name: (it) => it.name,
      Type: (it) => it.type,
      Default: (it) => (it.required ? "required" : (it.default ?? "none")),
      About: (it) => it.description ?? "",
    }),
    table("Outputs", declared?.outputs ?? [], { Name: (it) => it.name, Type: (it) => it.type }),
  ];
  return tables.map((it) =>
    blocksHtml(it.rows.length > OPEN_ROWS ? { ...it, appendix: true, title: `${it.title} (${it.rows.length})` } : it),
  );
}
