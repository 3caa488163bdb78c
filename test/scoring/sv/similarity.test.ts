import fc from "fast-check";
import { distance } from "fastest-levenshtein";
import { describe, expect, it } from "vitest";
import { editDistance } from "../../../src/scoring/matchers/sv/edit-distance.ts";
import { sequenceSimilarity } from "../../../src/scoring/matchers/sv/similarity.ts";

const bases = (letters, maxLength) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength, size: "max" });

/** Unrelated sequences, and ones that differ in a few stretches. */
const pairs = fc.constantFrom("AC", "ACGTN").chain((letters) =>
  fc.oneof(
    fc.tuple(bases(letters, 200), bases(letters, 200)),
    fc
      .array(fc.tuple(bases(letters, 70), bases(letters, 6), bases(letters, 6)), { minLength: 1, maxLength: 5 })
      .map((parts) => [1, 2].map((side) => parts.map((part) => part[0] + part[side]).join(""))),
  ),
);

describe("sequence similarity", () => {
  it("rests on an edit distance that is exact up to its limit, and infinite beyond", () => {
    fc.assert(
      fc.property(pairs, fc.integer({ min: -3, max: 40 }), ([a, b], spare) => {
        const exact = distance(a, b);
        expect(editDistance(Buffer.from(a), Buffer.from(b), exact + spare)).toBe(spare < 0 ? Infinity : exact);
      }),
      { numRuns: 2000, seed: 1 },
    );
  });

  it("is the best of the rotations by the shift, and of those that sort first", () => {
    const rotations = (text) => [...text].map((_, at) => text.slice(at) + text.slice(0, at));
    fc.assert(
      fc.property(pairs, fc.integer({ min: 1, max: 600 }), ([a, b], shift) => {
        const turned = (text) => [shift, -shift].map((by) => rotations(text).at(by % text.length));
        const least = Math.min(
          distance(a, b),
          ...turned(a).map((it) => distance(it, b)),
          ...turned(b).map((it) => distance(a, it)),
          distance(rotations(a).sort()[0], rotations(b).sort()[0]),
        );
        const similarity = sequenceSimilarity(Buffer.from(a), Buffer.from(b), shift);
        expect(similarity).toBeCloseTo(1 - least / (a.length + b.length), 12);
      }),
      { numRuns: 300, seed: 1 },
    );
  });
});
