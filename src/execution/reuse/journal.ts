import * as z from "zod";
import { parseLines } from "../../core/records.ts";
import { confinedPathSchema, digestSchema, sha256Schema } from "../../core/schemas.ts";

const SCHEMA = "benchlock.finished-step.v1";

/** A `name` is a place in the step's own folder, and a `path` is one in the evidence. */
const finishedStepSchema = z.object({
  key: digestSchema,
  limits: digestSchema.optional(),
  /** What its run could claim to have enforced. */
  controls: z.array(z.string()),
  /** For a step without an image: when its run began, in milliseconds since 1970. */
  on_host_since: z.number().optional(),
  /** What the manifest says of it. */
  record: z.unknown(),
  files: z.array(
    z.object({
      name: confinedPathSchema,
      path: confinedPathSchema,
      sha256: sha256Schema,
      executable: z.boolean().optional(),
    }),
  ),
  folders: z.array(confinedPathSchema).optional(),
  links: z.array(z.object({ name: confinedPathSchema, to: confinedPathSchema })).optional(),
});

/** Files that took another path in the evidence after their step was written down. */
const movesSchema = z.object({ moved: z.array(z.object({ from: confinedPathSchema, to: confinedPathSchema })) });

const lineSchema = z.object({ schema: z.literal(SCHEMA) }).and(z.union([finishedStepSchema, movesSchema]));

export type FinishedStep = z.output<typeof finishedStepSchema>;
export type Moves = z.output<typeof movesSchema>;

export function formatEntry(entry: FinishedStep | Moves): string {
  return `${JSON.stringify({ schema: SCHEMA, ...entry })}\n`;
}

/** Each step, with its files where they now are. A line that a kill cut short is no step. */
export function parseJournal(text: string): FinishedStep[] {
  const entries = parseLines(text, lineSchema);
  const moves = new Map(entries.flatMap((it) => ("moved" in it ? it.moved : [])).map(({ from, to }) => [from, to]));
  return entries
    .filter((entry) => "key" in entry)
    .map((step) => ({ ...step, files: step.files.map((it) => ({ ...it, path: moves.get(it.path) ?? it.path })) }));
}
