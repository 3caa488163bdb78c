import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { summarise } from "../../../src/wdl/runs/summaries.ts";
import { ROOT } from "../../support/files.ts";
import { codesFrom, problemsFrom } from "../../support/host.ts";
import { describeWith } from "../../support/tools.ts";

function parse(format, text, copies = 1) {
  const bytes = Buffer.from(text);
  return summarise(Array(copies).fill({ format, output: "o", path: "o/summary.txt", size: bytes.length }), () => bytes);
}

const modules = (count, padding = 0) =>
  Array.from({ length: count }, (_, index) => `PASS\tModule ${index}${"x".repeat(padding)}\ta.fq\n`).join("");

test("a FastQC summary gives each module's state", () => {
  expect(parse("fastqc-summary", "PASS\tBasic Statistics\tü.fq\r\nFAIL\tAdapter Content\tü.fq\r\n")).toMatchObject([
    {
      input: "ü.fq",
      modules: [
        { name: "Basic Statistics", state: "PASS" },
        { name: "Adapter Content", state: "FAIL" },
      ],
    },
  ]);
});

test.each([
  ["nothing", ""],
  ["an unknown state", "OK\tBasic\ta.fq\n"],
  ["a missing column", "PASS\tBasic\n"],
  ["a line cut short", "PASS\tBasic\ta.f"],
  ["a module twice", "PASS\tBasic\ta.fq\nFAIL\tBasic\ta.fq\n"],
  ["two files", "PASS\tBasic\ta.fq\nPASS\tOther\tb.fq\n"],
  ["a terminal escape", "PASS\t\x1b[2JBasic\ta.fq\n"],
  ["bytes that are not UTF-8", Buffer.from("PASS\tBasic\t\xff\n", "latin1")],
])("a FastQC summary with %s is malformed", async (_, text) => {
  expect(await codesFrom(() => parse("fastqc-summary", text))).toEqual(["summary_malformed"]);
});

test("a bad line stays out of the message, since it may be patient data", async () => {
  const [{ message, excerpt }] = await problemsFrom(() => parse("samtools-flagstat", "ACGTACGT\n"));
  expect([message.includes("ACGT"), excerpt.includes("ACGT")]).toEqual([false, true]);
});

test.each([
  ["lines in a report", [modules(512)], [modules(513)]],
  ["bytes in a line", [modules(1, 4078)], [modules(1, 4079)]],
  ["bytes in a report", [modules(260, 4000)], [modules(262, 4000)]],
  ["lines in a result", [modules(512), 32], [modules(512), 33]],
  ["bytes in a result", [modules(260, 4000), 8], [modules(260, 4000), 9]],
])("there is a limit on %s", async (_, within, beyond) => {
  expect(await codesFrom(() => parse("fastqc-summary", ...within))).toEqual([]);
  expect(await codesFrom(() => parse("fastqc-summary", ...beyond))).toEqual(["summary_too_large"]);
});

describeWith(["samtools"], "flagstat", () => {
  test("gives the counts that samtools gives as a table", async () => {
    const flagstat = (...options) =>
      execa("samtools", ["flagstat", ...options, join(ROOT, "fixtures/bam-qc/pairs.bam")], {
        stripFinalNewline: false,
      });
    const [{ counts }] = parse("samtools-flagstat", (await flagstat()).stdout);
    const table = (await flagstat("-O", "tsv")).stdout.split("\n").filter((line) => line && !line.includes("%"));
    const rows = counts.map(({ name, qc_passed, qc_failed }) => [qc_passed, qc_failed, name].join("\t"));
    expect(rows).toEqual(["22\t0\tin total", ...table.slice(1)]);
  });
});
