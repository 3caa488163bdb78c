import { join } from "node:path";
import { expect, test } from "vitest";
import { readSheet } from "../../src/comparison/draft/sheet.ts";
import { comparing, SHEET } from "../support/compare.ts";
import { writeFiles } from "../support/files.ts";

function reader() {
  const { cwd } = comparing();
  return (text) => {
    writeFiles(cwd, { "study/sheet.csv": text });
    return readSheet(join(cwd, "study/sheet.csv"));
  };
}

function mistakes(text) {
  try {
    reader()(text);
    return [];
  } catch ({ problems }) {
    return problems.map(({ line, message }) => `${line}: ${message.replace(/"\/.*\/study\//, '"')}`);
  }
}

const eachLine = (change) => SHEET.replace(/.+/g, (line) => change(line.split(",")));

test("a sheet gives each sample its files, from the sheet's folder", () => {
  const { samples, warnings } = reader()(SHEET);
  expect(samples.map(({ id, group }) => [id, group])).toEqual([
    ["A1", "a"],
    ["A2", "a"],
    ["B", undefined],
  ]);
  expect(samples[2].calls.get("new")).toMatch(/\/study\/b\/new\.vcf$/);
  expect(warnings).toEqual([]);
});

test.each(
  Object.entries({
    "a byte-order mark and CRLF": `\ufeff${SHEET.replaceAll("\n", "\r\n")}`,
    "bare carriage returns": SHEET.replaceAll("\n", "\r"),
    "mixed line ends": SHEET.replace("\n", "\r\n"),
    "UTF-16 with tabs": Buffer.from(`\ufeff${SHEET.replaceAll(",", "\t")}`, "utf16le"),
    tabs: SHEET.replaceAll(",", "\t"),
    semicolons: SHEET.replaceAll(",", ";"),
    quotes: eachLine((cells) => cells.map((cell) => `"${cell}"`).join()),
    padding: eachLine((cells) => cells.map((cell) => ` ${cell}\u00a0`).join()),
    "headers in capitals": SHEET.replace(/.+/, (header) => header.toUpperCase()),
    "another order, with tabs": eachLine((cells) => cells.toReversed().join("\t")),
    "empty rows and columns": `\n,,,\n${eachLine((cells) => `,${cells},,\n,,,,,,,,`)}`,
    "a title": `Sample sheet; truth, regions and calls\n\n${SHEET}`,
    comments: `#${SHEET}# checked, twice\n#end\n`,
    "no last newline": SHEET.trimEnd(),
  }),
)("a sheet with %s gives the clean result", (_, text) => {
  const read = reader();
  expect(read(text)).toEqual(read(SHEET));
});

test("a column that is not read is named", () => {
  expect(reader()(SHEET.replace("group", "grup")).warnings[0].message).toContain('"grup"');
});

test("every mistake is reported at once, by line", () => {
  const added = [
    "B,b/truth.vcf,b/regions.bed,new,b/old.vcf,",
    "C,b/truth.vcf,,old,gone.vcf,",
    "all,b/truth.vcf,b,old,b/old.vcf,",
    "all,a/truth.vcf,b,New,b/new.vcf,x y,extra",
  ];
  expect(mistakes(`${SHEET}\n${added.join("\n")}`)).toEqual([
    '9: "B" has the callset "new" on line 7 already.',
    "10: The regions cell is empty.",
    `10: The query "gone.vcf" does not exist; paths start from the sheet's folder.`,
    '10: "C" has no line for "new". Every sample needs every callset.',
    '11: The sample "all" is the name of the pooled rows.',
    '11: The regions "b" is not a file.',
    "12: The line has 7 cells, and the header 6.",
    '12: The sample "all" is the name of the pooled rows.',
    '12: The regions "b" is not a file.',
    expect.stringMatching(/^12: The group "x y" must be/),
    '12: The callset "New" is spelt "new" on line 3.',
    '12: The truth cell of "all" differs from that on line 11.',
    '12: The group cell of "all" differs from that on line 11.',
  ]);
});

test.each([
  ["nothing", "", "1: The sheet has no header."],
  ["no header", SHEET.replace(/.*\n/, ""), "1: The sheet has no header."],
  ["no line", SHEET.replace(/\n.*/s, ""), "1: No line follows the header."],
  ["a column missing", SHEET.replace("query", "vcf"), '1: The header lacks the column "query".'],
  ["a column twice", SHEET.replace("group", "Truth"), '1: Two columns are named "truth".'],
  ["an open quote", SHEET.replace("A2", '"A2'), "4: A quotation mark is not closed at the end of its cell."],
  ["a bad callset", SHEET.replace(",old,", ",*,"), expect.stringMatching(/^2: The callset "\*" must be/)],
  ["a bad sample", SHEET.replace("A1", "A 1"), expect.stringMatching(/^2: The sample "A 1" must be/)],
  [
    "a formula's error",
    `${SHEET}#N/A,b/truth.vcf,b/regions.bed,old,b/old.vcf`,
    expect.stringMatching(/^8: The sample "#N/),
  ],
  ["too many lines", SHEET + "x\n".repeat(2000), "1: More than 2,000 lines follow the header."],
])("a sheet with %s is refused", (_, text, message) => {
  expect(mistakes(text)).toEqual([message]);
});
