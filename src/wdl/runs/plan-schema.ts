import * as z from "zod";
import { countSchema, digestSchema, sha256Schema } from "../../core/schemas.ts";
import { budgetsSchema, urlPinsSchema } from "../settings.ts";
import { runnerSchema } from "../source/bridge/identity.ts";

export const BINDINGS = ["content", "stat"] as const;

const plannedFileSchema = z.object({
  input: z.string(),
  root: countSchema.describe("Its place in `input_roots`."),
  path: z.string().describe("Under that root, with links resolved."),
  staged: z.string().describe("The name of its snapshot, which stands for it in `inputs`."),
  size: countSchema,
  sha256: sha256Schema.optional().describe("When the plan binds content."),
  stat: z
    .object({ device: z.string(), inode: z.string(), mtime_ns: z.string(), ctime_ns: z.string() })
    .optional()
    .describe("When the plan binds file facts."),
});

/** All that an approval covers. Unless it binds file facts, nothing in it depends on the machine or the workspace. */
export const runPlanSchema = z.object({
  schema: z.literal("benchlock.wdl-plan.v2"),
  benchlock_version: z.string(),
  bind: z.enum(BINDINGS),
  bundle: z.object({ name: z.string(), digest: digestSchema }),
  workflow: z.string(),
  inputs: z
    .record(z.string(), z.unknown())
    .describe("Each map is a list of `[key, value]`, in the order that the workflow sees."),
  files: z.array(plannedFileSchema),
  urls: urlPinsSchema,
  folders: z.array(z.string()).optional().describe("Each `Directory` and the folders in it, named as snapshots are."),
  images: z.array(z.object({ named: z.string(), runs: z.string(), remapped: z.boolean() })),
  default_image: z.string().optional().describe("What a task without an image is taken to name."),
  runner: runnerSchema,
  budgets: budgetsSchema,
  profile: z.enum(["standard", "strict"]),
  disclose: z.array(z.string()).describe("The outputs that may be uploaded."),
});

export type RunPlan = z.output<typeof runPlanSchema>;
