import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/core/json.ts";
import { faultlessValue } from "../../src/core/json-faults.ts";
import { MAX_JSON_DEPTH } from "../../src/core/limits.ts";

const string = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.constantFrom('"a"', '"\\u0061"', '""', '"1"', '"\\""', '"\\\\"', '"\\\\\\":"', '"é\\/"'),
  },
  { weight: 1, arbitrary: fc.constantFrom('"\\u0000"', '"\\ud800"', '"__proto__"', '"\\u005f_proto__"') },
);
const { text } = fc.letrec((tie) => ({
  text: fc.oneof(
    { maxDepth: 3 },
    string,
    fc.constantFrom("null", "true", "-0", "1.50", "2E3", "9007199254740991", "9007199254740993", "1e999"),
    fc.array(tie("text"), { maxLength: 3 }).map((items) => `[ ${items.join(",\r\n")}]`),
    fc
      .array(fc.tuple(string, tie("text")), { maxLength: 3 })
      .map((members) => `{${members.map((member) => member.join(" :\t"))}}`),
  ),
}));

test("a text is taken without its syntax tree exactly when the tree shows no fault, and has the same value", () => {
  const seen = new Set();
  const property = fc.property(text, (json) => {
    // The last item is a fault, so this one is read from its tree.
    const { value, problems } = parseJson(`[${json}, 1e99]`, "file");
    const faults = problems.slice(0, -1).map(({ code }) => code);
    seen.add(faults.length === 1 ? faults[0] : "");
    expect(faultlessValue(json)).toStrictEqual(faults.length === 0 ? value[0] : undefined);
  });
  fc.assert(property, { seed: 4, numRuns: 5000 });
  expect([...seen].sort()).toEqual(["", "json_bad_number", "json_bad_string", "json_duplicate_field", "unknown_field"]);
});

test("a text that nests too deeply is not taken", () => {
  const nested = (depth) => `${"[".repeat(depth)}0${"]".repeat(depth)}`;
  expect(faultlessValue(nested(MAX_JSON_DEPTH))).toBeDefined();
  expect(faultlessValue(nested(MAX_JSON_DEPTH + 1))).toBeUndefined();
});
