import * as z from "zod";
import { described } from "../define.ts";
import { pathSchema } from "../options.ts";

export const bundleArgument = described(pathSchema, "BUNDLE", "A bundle's folder, or its `id@version` in the catalog.");

export const inputsOption = described(
  pathSchema,
  "FILE",
  "The workflow's inputs, as JSON. Relative paths resolve from this file.",
);

export const snapshotOptions = {
  from: described(
    pathSchema.optional(),
    "DIR",
    "A folder of bundles or TRS snapshots to look in, in place of the catalog. Nothing is fetched.",
  ),
  revision: described(
    z
      .string()
      .regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/, "must be a full commit hash, since a branch or tag can move")
      .optional(),
    "COMMIT",
    "Read the folder as this commit of its Git repository has it.",
  ),
};
