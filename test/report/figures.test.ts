import { expect, test } from "vitest";
import { formatFigure } from "../../src/report/figures.ts";

test("a bound just under 1 is not shown as 1", () => {
  const row = { recall: 1, recall_low: 0.99996, recall_high: 1 };
  expect(formatFigure(row, "recall")).toBe("1.0000 (0.99996–1.0000)");
});
