import * as z from "zod";
import { digestSchema, problemSchema } from "../../../core/schemas.ts";

const rangeSchema = z
  .object({ line: z.int(), column: z.int(), end_line: z.int(), end_column: z.int() })
  .describe("In the entry file, counted from 1. The end column is the first one after the node.");

const nodeSchema = z.object({
  id: z.string().describe("Made from the kind and the name, so that it survives edits elsewhere in the file."),
  kind: z
    .enum(["input", "declaration", "call", "scatter", "conditional", "output", "task"])
    .describe("A file without a workflow is drawn as its tasks, each with its inputs and outputs."),
  name: z.string().describe("For a scatter, its variable."),
  type: z.string().optional(),
  callee: z.string().optional(),
  expression: z.string().optional().describe("The value, collection or condition, as written."),
  parent: z.string().optional().describe("The scatter or conditional that holds the node."),
  range: rangeSchema,
});

const edgeSchema = z.object({
  kind: z
    .enum(["data", "control", "containment"])
    .describe("`control` leads to a conditional from what its condition reads, and to a call from one it is `after`."),
  from: z.string(),
  to: z.string(),
});

export const graphSchema = z.object({
  schema: z.literal("benchlock.graph.v1"),
  entry: z.string(),
  workflow: z.string().nullable(),
  wdl_version: z.string().nullable(),
  complete: z.boolean().describe("False when the source is broken: the graph holds what could be read."),
  nodes: z.array(nodeSchema),
  edges: z.array(edgeSchema),
  diagnostics: z.array(problemSchema),
  source_digest: digestSchema,
  digest: digestSchema.describe("Over every other field."),
});

export type Graph = z.output<typeof graphSchema>;
export type GraphNode = z.output<typeof nodeSchema>;
export type GraphEdge = z.output<typeof edgeSchema>;
export type Range = z.output<typeof rangeSchema>;
