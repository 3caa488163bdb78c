import { type MemberNode, parse, type ValueNode } from "@humanwhocodes/momoa";
import { problem } from "./codes.ts";
import { faultlessValue, isExact, isText } from "./json-faults.ts";
import { MAX_JSON_DEPTH } from "./limits.ts";
import { fail, type Place, type Problem } from "./problems.ts";
import { quote } from "./text.ts";

export type JsonPath = readonly PropertyKey[];

export interface ParsedJson {
  value: unknown;
  /** What `JSON.parse` would let through: duplicate fields, inexact numbers, ill-formed strings. */
  problems: Problem[];
  /** Where a value starts, or its field name; for an absent value, where its nearest parent does. */
  locate(path: JsonPath, part?: "name" | "value"): Place;
}

type Node = ValueNode | MemberNode;

/** The syntax tree takes far longer than the value, so it is made only when something has to be placed. */
export function parseJson(text: string, file: string): ParsedJson {
  let root: ValueNode | undefined;
  const tree = () => {
    root ??= syntaxTree(text, file);
    return root;
  };
  const at = ({ loc }: Node): Place => ({ file, line: loc.start.line, column: loc.start.column });
  const value = faultlessValue(text);
  return {
    ...(value === undefined ? readTree(tree(), text, at) : { value, problems: [] }),
    locate: (path, part) => at(nodeAt(tree(), path, part)),
  };
}

function readTree(root: ValueNode, text: string, at: (node: Node) => Place): Omit<ParsedJson, "locate"> {
  const problems: Problem[] = [];

  function build(node: ValueNode, depth: number): unknown {
    if (depth > MAX_JSON_DEPTH) fail(tooDeep(at(node)));
    switch (node.type) {
      case "Object":
        return buildObject(node.members, depth);
      case "Array":
        return node.elements.map((element) => build(element.value, depth + 1));
      case "Number":
        if (!isExact(node.value)) {
          const written = quote(text.slice(node.loc.start.offset, node.loc.end.offset), 30);
          problems.push(problem("json_bad_number", `The number ${written} is too large to hold exactly.`, at(node)));
          return 1;
        }
        return node.value;
      case "String":
        if (!isText(node.value)) {
          problems.push(problem("json_bad_string", "The string holds a lone surrogate or a NUL character.", at(node)));
        }
        return node.value;
      default:
        return node.type === "Boolean" ? node.value : null;
    }
  }

  function buildObject(members: MemberNode[], depth: number): object {
    const fields = new Map<string, unknown>();
    for (const member of members) {
      const name = build(member.name as ValueNode, depth) as string;
      if (name === "__proto__") {
        problems.push(problem("unknown_field", 'No field may be named "__proto__".', at(member)));
      } else if (fields.has(name)) {
        const details = { ...at(member), hint: "Keep one of the two." };
        problems.push(problem("json_duplicate_field", `The field ${quote(name)} appears twice.`, details));
      } else {
        fields.set(name, build(member.value, depth + 1));
      }
    }
    return Object.fromEntries(fields);
  }

  return { value: build(root, 0), problems };
}

function nodeAt(root: ValueNode, path: JsonPath, part = "value"): Node {
  let node = root;
  let named: Node = root;
  for (const key of path) {
    const child = childOf(node, key);
    if (!child) return named;
    node = child.value;
    named = child.type === "Member" ? child : node;
  }
  return part === "name" ? named : node;
}

/** Built on demand, so that placing thousands of problems in one object does not search it each time. */
const membersByName = new WeakMap<ValueNode, Map<unknown, MemberNode>>();

function childOf(node: ValueNode, key: PropertyKey) {
  if (node.type === "Array") return node.elements[Number(key)];
  if (node.type !== "Object") return undefined;
  if (!membersByName.has(node))
    membersByName.set(node, new Map(node.members.toReversed().map((it) => ["value" in it.name && it.name.value, it])));
  return membersByName.get(node)?.get(key);
}

function tooDeep(place: Place): Problem {
  return problem("json_too_deep", `The document nests deeper than ${MAX_JSON_DEPTH} levels.`, place);
}

function syntaxTree(text: string, file: string): ValueNode {
  if (text.trim() === "") fail(problem("json_syntax", "The file is empty.", { file }));
  try {
    return parse(text, { mode: "json" }).body;
  } catch (error) {
    if (error instanceof RangeError) fail(tooDeep({ file }));
    const { message, line, column } = error as Error & Place;
    const hint = "JSON needs straight double quotes, and allows no comment, trailing comma, NaN or Infinity.";
    return fail(
      problem("json_syntax", `Not JSON: ${message.replace(/ \(\d+:\d+\)$/, "")}`, { file, line, column, hint }),
    );
  }
}

/** `comparators[0].tool`, as a person would write it. */
export function formatPath(path: JsonPath): string {
  const parts = path.map((key) =>
    typeof key === "number"
      ? `[${key}]`
      : /^[\w$-]+$/.test(String(key))
        ? `.${String(key)}`
        : `[${quote(String(key))}]`,
  );
  return parts.join("").replace(/^\./, "") || "The document";
}
