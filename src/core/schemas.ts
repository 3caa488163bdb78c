import * as z from "zod";
import type { Digest, Sha256 } from "./digest.ts";
import { isConfinedPath } from "./paths.ts";

/** Lets a schema name the code and hint of its mistakes. A `filled` value is one that a command writes for the user. */
export const mistakes = z.registry<{ code?: "malformed_hash" | "string_command"; hint: string; filled?: true }>();

export const FILLED_BY_PIN = { hint: "Run `benchlock pin` on this file to fill it in.", filled: true } as const;

export const sha256Schema = z
  .string("must be 64 lower-case hexadecimal digits")
  .regex(/^[0-9a-f]{64}$/)
  .register(mistakes, { code: "malformed_hash", ...FILLED_BY_PIN }) as unknown as z.ZodType<Sha256, string>;

export const digestSchema = z
  .string("must be `sha256:` and 64 lower-case hexadecimal digits")
  .regex(/^sha256:[0-9a-f]{64}$/) as unknown as z.ZodType<Digest, string>;

/** A name that is safe as a file name, an artifact name and a label. */
export const nameSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/,
    "must be up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit",
  );

/** A path that stays inside the folder that it is relative to. */
export const confinedPathSchema = z
  .string()
  .refine(isConfinedPath, "must be a relative path with forward slashes and no `.`, `..` or control character");

export const countSchema = z.int().nonnegative();

export const problemSchema = z.object({
  code: z.string(),
  message: z.string(),
  hint: z.string().optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  column: z.int().optional(),
});
