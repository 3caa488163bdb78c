import { closest } from "fastest-levenshtein";
import * as z from "zod";

/** The lint of every supported miniwdl, so that one settings file serves on all of them. */
export const LINT_RULES = [
  ...["ArrayCoercion", "CommandShellCheck", "Deprecated", "FileCoercion", "ForwardReference", "ImportNewerWDL"],
  ...["IncompleteCall", "MissingVersion", "MixedIndentation", "NameCollision", "NonStringKeyMapJSON"],
  ...["NonemptyCoercion", "OptionalCoercion", "SelectArray", "StringCoercion", "UnboundDeclaration"],
  ...["UnexpectedRuntimeValue", "UnknownRuntimeKey", "UnnecessaryQuantifier", "UnusedCall", "UnusedDeclaration"],
  ...["UnusedImport", "UnverifiedStruct"],
];

export function nearestRule(name: unknown): string {
  return closest(String(name), LINT_RULES);
}

export const suppressionSchema = z.strictObject({
  rule: z
    .enum(LINT_RULES, { error: ({ input }) => `must name a lint rule, such as the similar "${nearestRule(input)}"` })
    .describe("miniwdl's name for the lint. An error has none, and cannot be suppressed."),
  paths: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("Only in these files, folders or patterns, such as `legacy/**/*.wdl`."),
});

export type Suppression = z.output<typeof suppressionSchema>;
