import * as z from "zod";
import { type Document, readDocument } from "../../core/document.ts";
import type { JsonPath } from "../../core/json.ts";
import type { Problem } from "../../core/problems.ts";
import { own, quote, some } from "../../core/text.ts";
import { problem as wdlProblem } from "../codes.ts";
import { problem } from "../runs/codes.ts";
import type { Description, Shape } from "./describe.ts";
import { quoteUrl } from "./urls.ts";
import { inWrittenOrder, orderedObject } from "./values.ts";

export type InputsDocument = Document<Record<string, unknown>>;

/** One entry of an inputs file that fits its declaration. */
export interface BoundInput {
  /** As written, with or without the workflow's name. */
  key: string;
  name: string;
  shape: Shape;
  value: unknown;
}

/** Reads inputs as Cromwell and miniwdl spell them. A key that starts with `#` is a comment. */
export function readInputs(file: string): InputsDocument {
  const document = readDocument(file, z.record(z.string(), z.unknown()));
  return { ...document, value: inWrittenOrder(document.value, document.locate) };
}

/** Holds given inputs against the declared ones. No file is looked at. */
export function bindInputs(
  { value: values, locate }: Pick<InputsDocument, "value" | "locate">,
  description: Description,
): { bound: BoundInput[]; problems: Problem[] } {
  const { name: target, inputs, given } = description;
  const bound = new Map<string, BoundInput>();
  const problems: Problem[] = [];
  const named = new Set<string>();
  for (const { key, name, error } of given) {
    const declared = inputs.find((it) => it.name === name || it.name === key || `${target}.${it.name}` === key);
    const place = locate([key], "name");
    if (!declared) {
      // This includes runtime overrides: an inputs file may not change what an allowlisted bundle runs.
      const hint = `Its inputs are ${
        some(
          inputs.map((it) => `${target}.${it.name}`),
          12,
        ) || "none"
      }.`;
      problems.push(problem("input_unknown", `${target} has no input ${quote(key)}.`, { ...place, hint }));
    } else if (named.has(declared.name)) {
      problems.push(problem("input_repeated", `${declared.name} is set twice.`, { ...place, hint: "Keep one." }));
    } else if (error !== undefined || wronglyEmpty(declared.shape, values[key])) {
      problems.push(
        problem("input_wrong_type", `${key} must be ${declared.type}${error ? "" : ", which cannot be empty"}.`, {
          ...locate([key]),
          excerpt: error,
        }),
      );
    } else {
      bound.set(declared.name, { key, name: declared.name, shape: declared.shape, value: values[key] });
    }
    if (declared) named.add(declared.name);
  }
  for (const { name, type } of inputs.filter((it) => it.required && !named.has(it.name))) {
    const details = { ...locate([]), hint: `Add "${target}.${name}".` };
    problems.push(problem("input_required", `The input ${name} (${type}) is required.`, details));
  }
  // An input that was refused leaves its default in force, which is then no mistake of its own.
  if (problems.length === 0) problems.push(...urlProblems(description));
  // In the order of their declarations, so that the order in the file changes nothing.
  return { bound: inputs.flatMap(({ name }) => bound.get(name) ?? []), problems };
}

/** The unmapped URLs that the WDL itself would hand a task as files. Those among the inputs are refused with the inputs. */
function urlProblems({ urls, given }: Description): Problem[] {
  const inputs = new Set(given.flatMap(({ paths }) => paths.map(({ path }) => path)));
  return urls
    .filter(({ url }) => !inputs.has(url))
    .map(({ task, name, url, place }) =>
      wdlProblem("wdl_file_url", `The task ${task} would get ${quoteUrl(url)} as ${name}, and nothing is fetched.`, {
        ...place,
        hint: "Save a copy, and list it with its SHA-256 under `files` in benchlock.json, or give it as an input.",
      }),
    );
}

/** miniwdl holds an array to its `+` only once the workflow is running. */
function wronglyEmpty(shape: Shape, value: unknown): boolean {
  return shape.kind === "Array" && shape.nonempty && Array.isArray(value) && value.length === 0;
}

type ReplacePath = (path: string, at: JsonPath, kind: "File" | "Directory", isKey: boolean) => string;

/** A value that fits `shape`, with each `File` and `Directory` in it replaced. */
export function mapPaths(shape: Shape, value: unknown, replace: ReplacePath): unknown {
  return rebuild(shape, value, { path: replace, map: orderedObject });
}

/** A value that fits `shape`, with each map as a list of `[key, value]`, whose order a digest covers. */
export function listMaps(shape: Shape, value: unknown): unknown {
  return rebuild(shape, value, { path: (path) => path, map: (entries) => entries });
}

function rebuild(
  shape: Shape,
  value: unknown,
  make: { path: ReplacePath; map(entries: [string, unknown][]): unknown },
  at: JsonPath = [],
  isKey = false,
): unknown {
  if (value === null || value === undefined) return value;
  const inner = (part: Shape | undefined, item: unknown, key: PropertyKey) =>
    part ? rebuild(part, item, make, [...at, key]) : item;
  const fields = () => Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1));
  switch (shape.kind) {
    case "File":
    case "Directory":
      return make.path(value as string, at, shape.kind, isKey);
    case "Array":
      return (value as unknown[]).map((item, index) => inner(shape.item, item, index));
    case "Map":
      return make.map(
        Object.entries(value as object).map(([key, item]) => [
          rebuild(shape.key, key, make, [...at, key], true) as string,
          inner(shape.item, item, key),
        ]),
      );
    case "Pair":
      return Object.fromEntries(
        fields().map(([key, it]) => [key, inner(own(shape.members, key.toLowerCase()), it, key)]),
      );
    case "Struct":
      return Object.fromEntries(fields().map(([key, it]) => [key, inner(own(shape.members, key), it, key)]));
    default:
      return value;
  }
}
