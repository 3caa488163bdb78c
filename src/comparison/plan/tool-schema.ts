import * as z from "zod";
import { confinedPathSchema, FILLED_BY_PIN, mistakes, nameSchema, sha256Schema } from "../../core/schemas.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";

export const localPathSchema = z.string().regex(/^(?![a-zA-Z][a-zA-Z0-9+.-]+:\/\/)[^\n\r]+$/, "must be a local path");

const location = {
  path: localPathSchema.describe("Relative to the plan's folder, or to its root."),
  root: nameSchema.optional().describe("A folder that `--root NAME=DIR` sets on each machine."),
};

export const pinnedFileSchema = z.strictObject({ ...location, sha256: sha256Schema });

export const slotSchema = z.strictObject({ slot: nameSchema }).describe("Filled by `--slot NAME=VALUE`.");

const literalSchema = z.strictObject({ literal: z.string() }).describe("Text that is passed as it is.");

const tokenSchema = z.union([
  z.string(),
  literalSchema,
  z.strictObject({ join: z.array(z.union([z.string(), literalSchema])).min(1) }).describe("One token made of parts."),
]);

const argvOf = (hint: string) =>
  z
    .array(tokenSchema, "must be an array with one item for each argument")
    .register(mistakes, { code: "string_command", hint });

const argvSchema = argvOf('No shell splits it. Write ["call", "-o", "${output:callset}"].');

const imageSchema = z
  .string()
  .regex(PINNED_IMAGE, "must be pinned by digest, or be an image ID")
  .register(mistakes, { hint: "Run `benchlock images lock` on this plan to resolve a tag.", filled: true });

export const toolSchema = z.strictObject({
  image: z.union([imageSchema, slotSchema]).optional(),
  executable: z
    .union([z.strictObject({ ...location, sha256: sha256Schema.optional() }), slotSchema])
    .describe("A pinned file or, with an image, only a path inside it."),
  artifacts: z
    .record(nameSchema, pinnedFileSchema)
    .optional()
    .describe("Launchers, JARs and models, as `${tool:NAME}`."),
  runtime_dirs: z
    .array(z.union([location.path, z.strictObject(location)]))
    .optional()
    .describe("Folders outside the system's that a host tool needs. They are mounted read-only, and are not hashed."),
  version_argv: argvOf('List the arguments that make the tool print its version, such as ["--version"].'),
  expected_version: z.string().min(1).register(mistakes, FILLED_BY_PIN).optional(),
});

const stdoutSchema = z
  .string()
  .optional()
  .describe("An output role, or `${scratch:PATH}`, that receives standard output.");

const stepSchema = z.strictObject({
  tool: z
    .union([toolSchema, z.strictObject({ scratch: confinedPathSchema })])
    .optional()
    .describe("Another tool for this step, or a file that an earlier step wrote to the scratch folder."),
  argv: argvSchema,
  stdout: stdoutSchema,
});

const amount = z.int().positive();

/** What a caller and an evaluator have in common. */
export const commandFields = {
  tool: toolSchema.optional(),
  argv: argvSchema.optional(),
  stdout: stdoutSchema,
  steps: z
    .array(stepSchema)
    .min(1)
    .optional()
    .describe("Several commands that share `${scratch}`, in place of `argv`."),
  outputs: z.record(nameSchema, confinedPathSchema).describe("Every file that is kept, by role."),
  collect: z.record(nameSchema, confinedPathSchema).optional().describe("Output roles that are taken from scratch."),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name"), z.string()).optional(),
  limits: z
    .strictObject({
      // Timers hold 31 bits of milliseconds.
      wall_seconds: z.number().positive().max(2_000_000),
      log_bytes: amount,
      output_bytes: amount,
      scratch_bytes: amount,
      cpus: z.number().positive(),
      memory_bytes: amount,
      processes: amount,
    })
    .partial()
    .optional()
    .describe("Bounds for each step."),
};

export type Location = { path: string; root?: string };
export type Slot = z.output<typeof slotSchema>;
export type Token = z.output<typeof tokenSchema>;
export type Tool = z.output<typeof toolSchema>;
export type CommandFields = z.output<z.ZodObject<typeof commandFields>>;

export function isSlot(value: unknown): value is Slot {
  return typeof value === "object" && value !== null && "slot" in value;
}
