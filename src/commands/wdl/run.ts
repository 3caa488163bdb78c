import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { runReport } from "../../report/run.ts";
import { runDetailSchema } from "../../wdl/runs/detail.ts";
import { runIdSchema } from "../../wdl/runs/record.ts";
import { runApproved } from "../../wdl/runs/run.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { ownerOption, signKeyOption } from "../options.ts";
import { asOwner } from "../runs/options.ts";
import { planOptions } from "./plan-options.ts";

export default defineCommand({
  summary: "Run an allowlisted bundle, if its plan still has the approved digest",
  positional: ["bundle"],
  input: z.strictObject({
    ...planOptions,
    approve: described(digestSchema, "DIGEST", "The digest that `wdl plan` printed."),
    fingerprint: described(
      z.string().optional(),
      "TEXT",
      "The plan's fingerprint, when it was made on another runs root. With it, a refusal names what changed.",
    ),
    resume: described(
      runIdSchema.optional(),
      "RUN",
      "An earlier run. Tasks that finished there, and have not changed, are not run again.",
    ),
    sign_key: signKeyOption,
    owner: ownerOption,
  }),
  output: runDetailSchema,
  run: (input, host) => runApproved(asOwner(host, input), loadSettings(input.config), input),
  view: runReport,
});
