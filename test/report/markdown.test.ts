import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });
const tags = (report, problems) => markdown.render(renderMarkdown(report, problems)).match(/<[^>]*>/g);

function everywhere(text) {
  const blocks = [
    { kind: "text", text },
    { kind: "facts", facts: [["Name", text]] },
    { kind: "list", title: text, items: [text] },
    { kind: "table", columns: [{ label: text }, { label: "n" }], rows: [[text, "1"]] },
    { kind: "code", text },
  ];
  return [
    { title: text, outcome: "fail", blocks },
    [{ code: "c", message: `${text.replaceAll("\n", " ")}\n${text}`, file: text, hint: text }],
  ];
}

test("users' text adds no element to a summary, wherever it stands", () => {
  const pieces = [
    "<img src=x>",
    "[a](b)",
    "![",
    "|",
    "\\",
    "`",
    "```",
    "\n",
    "\r",
    "    ",
    "*",
    "__",
    "~~",
    "# ",
    "- ",
    "1. ",
    "1) ",
    "> ",
    "---",
    "===",
    "&amp;",
    "https://a.example",
    "a@b.example",
    "x",
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 })
    .map((parts) => `${parts.join("")}z`);
  const plain = tags(...everywhere("plain"));
  fc.assert(
    fc.property(texts, (text) => void expect(tags(...everywhere(text))).toEqual(plain)),
    { seed: 1, numRuns: 1000 },
  );
});

test("a summary stays under GitHub's limit, and says what it left out", () => {
  const table = (cell) => ({ kind: "table", columns: [{ label: "a" }], rows: Array(5000).fill([cell]) });
  const summary = renderMarkdown({ title: "Big", outcome: "pass", blocks: [table("é".repeat(2000)), table("short")] });
  expect(Buffer.byteLength(summary)).toBeLessThan(1 << 20);
  expect(summary).toMatch(/Left out.*\| short \|.*4,700 more rows/s);
});

test("users' text cannot reverse the figures that follow it", () => {
  const blocks = [{ kind: "facts", facts: [["Recall of a\u202e", "0.19"]] }];
  expect(renderMarkdown({ title: "t", outcome: "fail", blocks })).toContain("a\ufffd:** 0.19");
});
