import type * as z from "zod";
import { problem } from "./codes.ts";
import { formatPath, type JsonPath, type ParsedJson } from "./json.ts";
import type { Problem } from "./problems.ts";
import { mistakes } from "./schemas.ts";
import { quote, some } from "./text.ts";

type Issue = z.core.$ZodIssue;

export interface SchemaVerdict<Value> {
  value: Value | undefined;
  problems: Problem[];
  /** Paths whose value has the wrong type or is absent: code that trusts the schema must not read them. Pins are never among them, since unpinned documents lack those anyway. */
  misshapen: JsonPath[];
}

/** Holds parsed JSON against a schema, and words each mistake with its place and fix. */
export function checkSchema<Value>(json: ParsedJson, schema: z.ZodType<Value>, unpinned = false): SchemaVerdict<Value> {
  const parsed = schema.safeParse(json.value, { reportInput: true, jitless: true, error: describeIssue });
  const isFilled = (path: JsonPath) => mistakeAt(schema, path)?.filled;
  const issues = (parsed.error?.issues ?? [])
    .flatMap((issue) => nearestBranch(issue, []))
    .filter(({ path }) => !(unpinned && isFilled(path)));
  return {
    value: unpinned ? (json.value as Value) : parsed.data,
    problems: issues.flatMap((issue) => toProblems(issue, json, mistakeAt(schema, issue.path))),
    misshapen: issues
      .filter(({ code }) => ["invalid_type", "invalid_union"].includes(code))
      .map(({ path }) => path)
      .filter((path) => !isFilled(path)),
  };
}

/** Plain wording for the issues that a schema does not word itself. */
export function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const unit =
    "origin" in issue && issue.origin === "array" ? " items" : issue.origin === "string" ? " characters" : "";
  switch (issue.code) {
    case "invalid_type": {
      const type = { int: "whole number", record: "object" }[issue.expected as string] ?? issue.expected;
      return `must be ${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;
    }
    case "invalid_value":
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}`;
    case "invalid_union":
      return Array.isArray(issue.options)
        ? `must be ${issue.options.map((value) => JSON.stringify(value)).join(" or ")}`
        : "has none of the allowed forms";
    case "too_small":
      if (unit && issue.minimum === 1) return "must not be empty";
      return `must ${unit ? "have" : "be"} ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${unit}`;
    case "too_big":
      return `must ${unit ? "have" : "be"} ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}${unit}`;
    default:
      return undefined;
  }
}

/** A union fails once per branch. The branch with the right type and the fewest mistakes is the one that was meant. */
function nearestBranch(issue: Issue, parent: JsonPath): Issue[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "invalid_key") return issue.issues.map((inner) => ({ ...inner, path }));
  const branches = issue.code === "invalid_union" ? issue.errors : [];
  const weight = (branch: Issue[]) => branch.reduce((sum, it) => sum + ("keys" in it ? it.keys.length : 1), 0);
  const [nearest] = branches
    .filter((branch) => !branch.some((it) => it.code === "invalid_type" && it.path.length === 0))
    .sort((a, b) => weight(a) - weight(b));
  return nearest ? nearest.flatMap((inner) => nearestBranch(inner, path)) : [{ ...issue, path }];
}

type Mistake = ReturnType<typeof mistakes.get>;

/** The code and hint registered for the schema at a path, through any union or wrapper on the way. */
function mistakeAt(schema: z.core.$ZodType | undefined, path: JsonPath): Mistake {
  if (!schema) return undefined;
  const registered = path.length === 0 ? mistakes.get(schema) : undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (registered) return registered;
  if ("innerType" in def) return mistakeAt(def.innerType, path);
  if (def.type === "union") return def.options.map((option) => mistakeAt(option, path)).find(Boolean);
  if (path.length === 0) return undefined;
  if (def.type === "object") return mistakeAt(def.shape[String(path[0])], path.slice(1));
  if (def.type === "array") return mistakeAt(def.element, path.slice(1));
  return def.type === "record" ? mistakeAt(def.valueType, path.slice(1)) : undefined;
}

function toProblems(issue: Issue, json: ParsedJson, mistake: Mistake): Problem[] {
  const where = formatPath(issue.path);
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) =>
      problem("unknown_field", `${where} has an unknown field, ${quote(key)}.`, {
        ...json.locate([...issue.path, key], "name"),
        hint: "Check its spelling, or remove it.",
      }),
    );
  }
  const details = { ...json.locate(issue.path), hint: mistake?.hint };
  if (issue.input === undefined) {
    const allowed =
      issue.code === "invalid_value" ? ` It must be ${some(issue.values.map((it) => quote(String(it))))}.` : "";
    return [problem("missing_field", `${where} is missing.${allowed}`, details)];
  }
  const found =
    typeof issue.input === "object"
      ? ""
      : `, not ${typeof issue.input === "string" ? quote(issue.input) : issue.input}`;
  const code = mistake?.code === "string_command" && typeof issue.input !== "string" ? undefined : mistake?.code;
  return [problem(code ?? "invalid_value", `${where} ${issue.message}${found}.`, details)];
}
