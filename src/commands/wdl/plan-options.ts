import * as z from "zod";
import { BINDINGS } from "../../wdl/runs/plan-schema.ts";
import { bundleArgument, inputsOption } from "../bundle/options.ts";
import { described } from "../define.ts";
import { configOption, sandboxOptions } from "../options.ts";

/** What `wdl plan` and `wdl run` must agree on. */
export const planOptions = {
  bundle: bundleArgument,
  inputs: inputsOption,
  bind: z
    .enum(BINDINGS)
    .optional()
    .describe(
      "What the digest says of each input file: its hash (`content`, the default), which holds on any machine, or its size, times, device and inode (`stat`), which takes no reading.",
    ),
  disclose: described(
    z.array(z.string().min(1)).default([]),
    "OUTPUT",
    "A workflow output that may be uploaded. All others count as patient data. It can be repeated.",
  ),
  ...sandboxOptions,
  config: configOption,
};
