import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { renderHtml } from "../../src/report/html.ts";
import { renderJunit } from "../../src/report/junit.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { describeWith } from "../support/tools.ts";

const NAME = `"'><script>alert(1)</script>]]>&amp;\u001b`;

function reportOf(name) {
  const points = [{ label: name, value: 0.9, interval: [0.85, 0.95], limit: 0.8 }];
  const lines = [{ series: name, label: name, points: [[0.5, 1]] }];
  const blocks = [
    { kind: "text", text: name },
    { kind: "facts", facts: [[name, name]] },
    { kind: "list", title: name, items: [name] },
    { kind: "code", title: name, text: name },
    { kind: "table", title: name, columns: [{ label: name }], rows: [["in the appendix"], [name]], appendix: true },
    { kind: "plot", title: "a plot", panels: [{ title: name, groups: [{ label: name, points }] }] },
    {
      kind: "table",
      columns: [{ label: name }],
      rows: [[name]],
      details: [[{ text: name, items: [name] }]],
      causes: [{ code: name, message: name }],
    },
    { kind: "curves", title: name, note: name, series: [name], panels: [{ title: name, lines }] },
    { kind: "form", title: name, fields: [name] },
  ];
  return { title: name, subtitle: name, cautions: [name], footer: `</style>${name}`, outcome: "fail", blocks };
}

describe("a page", () => {
  const page = (name) =>
    renderHtml(reportOf(name), [{ code: "x", message: `${name}\n${name}`, hint: name, file: name }]);

  it("has the same markup whatever the names in it", () => {
    const markup = (text) => text.replace(/[^<>"]/g, "");
    expect(markup(page(NAME))).toBe(markup(page("plain")));
  });

  it("refers to nothing outside itself", () => {
    expect(page("plain")).not.toMatch(/\b(src|href)="[^#]|url\(|@import/);
  });

  it("draws an estimate on an axis that holds its interval and threshold", () => {
    expect(page("plain")).toMatch(
      /"limit" style="left:0.00%".*left:25.00%;right:calc\(100% - 75.00%\).*"dot" style="left:50.00%"/s,
    );
  });

  it("alone has plots and appendices", () => {
    expect(page("plain")).toMatch(/in the appendix.*a plot/s);
    expect(renderMarkdown(reportOf("plain"))).not.toMatch(/in the appendix|a plot/);
  });
});

describeWith(["python3"], "JUnit", () => {
  it("is well-formed XML that keeps names and counts", async () => {
    const cases = [
      { name: "passes", seconds: 1.5 },
      { name: NAME, fault: { kind: "failure", code: "c", message: NAME } },
      { name: "breaks", fault: { kind: "error", code: "c", message: "m", detail: "one\ntwo" } },
    ];
    const parse = `import json, sys, xml.etree.ElementTree as tree
root = tree.fromstring(sys.stdin.buffer.read())
print(json.dumps([root.attrib, root.find(".//failure").get("message"), root.find(".//error").text]))`;
    const { stdout } = await execa({
      input: renderJunit("all", [{ name: NAME, properties: { a: NAME }, cases }]),
    })`python3 -c ${parse}`;
    expect(JSON.parse(stdout)).toEqual([
      { name: "all", tests: "3", failures: "1", errors: "1", time: "1.500" },
      NAME.replace("\u001b", "\ufffd"),
      "one\ntwo",
    ]);
  });
});
