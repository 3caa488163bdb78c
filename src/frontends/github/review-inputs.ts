import * as z from "zod";

/** Taken by every action that holds a pull request against its base commit. */
export const reviewInputs = {
  accept: z
    .string()
    .optional()
    .describe(
      "The digests of changes that a maintainer accepts, besides those in `.github/benchlock-accepted` on the base branch.",
    ),
  token: z
    .string()
    .optional()
    .describe("Fetches the base commit (`contents: read`) and its baseline (`actions: read`)."),
};

export type ReviewInputs = z.output<z.ZodObject<typeof reviewInputs>>;
