/** A copy of a JSON value in which whatever `replace` returns something for is replaced, outermost first. */
export function mapJson(
  value: unknown,
  replace: (value: unknown, path: PropertyKey[]) => unknown,
  rename = (key: string): string => key,
): unknown {
  const visit = (it: unknown, path: PropertyKey[]): unknown => {
    const replaced = replace(it, path);
    if (replaced !== undefined) return replaced;
    if (Array.isArray(it)) return it.map((item, index) => visit(item, [...path, index]));
    if (typeof it !== "object" || it === null) return it;
    return Object.fromEntries(Object.entries(it).map(([key, item]) => [rename(key), visit(item, [...path, key])]));
  };
  return visit(value, []);
}
