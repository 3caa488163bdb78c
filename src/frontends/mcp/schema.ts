import * as z from "zod";
import type { Command } from "../../commands/define.ts";
import { digestSchema } from "../../core/schemas.ts";
import type { Exposure } from "./tools.ts";

const grantedDigest = digestSchema.describe(
  "The digest that the planning tool gave for the same arguments. It works only after a person has run `benchlock approve` on it, and only once.",
);

const inputsDocument = z
  .union([
    z
      .record(z.string(), z.unknown())
      .refine(keptItsOrder, "has a map with whole-number keys, so it must be given as JSON text"),
    z.string(),
  ])
  .describe(
    "The workflow's inputs, as an object or as JSON text. A file is an absolute path under one of the operator's input roots.",
  );

/** Parsing a message moves an object's whole-number keys to its front, and a workflow sees a map's order. */
function keptItsOrder(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  const [first = "", second] = Array.isArray(value) ? [] : Object.keys(value);
  return !(second !== undefined && /^(0|[1-9]\d*)$/.test(first)) && Object.values(value).every(keptItsOrder);
}

/** A tool's arguments: the exposed fields of its command, with their own types and words. Any other is refused. */
export function toolSchema(
  { values = [], required = [], paths = {}, document, effect, command: name }: Exposure,
  command: Command,
): z.ZodObject {
  const field = (key: string): z.ZodType => {
    const schema: z.ZodType | undefined = command.input.shape[key];
    if (!schema) throw new Error(`\`${name}\` has no field ${key}.`);
    const description = `${schema.description}${key in paths ? " A path is relative to the workspace." : ""}`;
    return (required.includes(key) ? (schema as z.ZodOptional<z.ZodType>).unwrap() : schema).describe(description);
  };
  return z.strictObject({
    ...Object.fromEntries([...Object.keys(paths), ...values].map((key) => [key, field(key)])),
    ...(document && { [document]: inputsDocument }),
    ...(effect === "granted" && { plan_digest: grantedDigest }),
  });
}
