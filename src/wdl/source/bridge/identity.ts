import * as z from "zod";
import { digestSchema } from "../../../core/schemas.ts";

/** Which miniwdl did the work. It holds no host path, so equal installations on two machines have equal ones. */
export const runnerSchema = z.object({
  miniwdl: z.string(),
  python: z.string().describe("The major and minor version."),
  packages: z.record(z.string(), z.string()).describe("The versions of miniwdl's dependencies."),
  digest: digestSchema.describe("Over every file of miniwdl, its dependencies and benchlock's bridge."),
});

export type RunnerIdentity = z.output<typeof runnerSchema>;
