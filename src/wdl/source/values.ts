import type { JsonPath, ParsedJson } from "../../core/json.ts";

/**
 * An object whose keys come in the order given. A workflow sees a map's order, and a plain object would put keys that
 * are whole numbers first. Spreading it, or `Object.fromEntries`, loses that order again.
 */
export function orderedObject(entries: readonly (readonly [string, unknown])[]): Record<string, unknown> {
  const object = Object.fromEntries(entries);
  const keys = [...new Set(entries.map(([key]) => key))];
  return Object.keys(object).every((key, at) => key === keys[at]) ? object : new Proxy(object, { ownKeys: () => keys });
}

/** A copy of the value at `path` in a document, with the keys of every object in the order of the text. */
export function inWrittenOrder<Value>(value: Value, locate: ParsedJson["locate"], path: JsonPath = []): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item, index) => inWrittenOrder(item, locate, [...path, index])) as Value;
  const placed = Object.entries(value).map(([key, item]) => {
    const { line = 0, column = 0 } = locate([...path, key]);
    return { line, column, entry: [key, inWrittenOrder(item, locate, [...path, key])] as const };
  });
  placed.sort((a, b) => a.line - b.line || a.column - b.column);
  return orderedObject(placed.map(({ entry }) => entry)) as Value;
}

/** A copy of a JSON value in which whatever `replace` returns something for is replaced, outermost first. */
export function mapJson(
  value: unknown,
  replace: (value: unknown, path: PropertyKey[]) => unknown,
  rename: (key: string, path: PropertyKey[]) => string = (key) => key,
): unknown {
  const visit = (it: unknown, path: PropertyKey[]): unknown => {
    const replaced = replace(it, path);
    if (replaced !== undefined) return replaced;
    if (Array.isArray(it)) return it.map((item, index) => visit(item, [...path, index]));
    if (typeof it !== "object" || it === null) return it;
    return orderedObject(
      Object.entries(it).map(([key, item]) => [rename(key, [...path, key]), visit(item, [...path, key])]),
    );
  };
  return visit(value, []);
}

/** A value as the bridge sends it, with each object as its `entries`. */
export function fromBridge(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(fromBridge);
  const { entries } = value as { entries: [string, unknown][] };
  return orderedObject(entries.map(([key, item]) => [key, fromBridge(item)]));
}
