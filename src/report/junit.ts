import { escapeMarkup } from "./markup.ts";

export interface TestCase {
  name: string;
  seconds?: number;
  /** `failure` is a check that did not hold; `error`, a test that could not be carried out. */
  fault?: { kind: "failure" | "error"; code: string; message: string; detail?: string };
  skipped?: boolean;
}

export interface TestSuite {
  name: string;
  properties?: Record<string, string>;
  cases: TestCase[];
}

/** JUnit XML, as Jenkins, GitLab and the test-report actions read it. */
export function renderJunit(name: string, suites: readonly TestSuite[]): string {
  const all = suites.flatMap(({ cases }) => cases);
  const lines = element("testsuites", { name, ...totals(all) }, suites.flatMap(suiteLines));
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...lines, ""].join("\n");
}

function suiteLines({ name, properties = {}, cases }: TestSuite): string[] {
  const listed = Object.entries(properties).flatMap(([name, value]) => element("property", { name, value }));
  const skipped = cases.filter((it) => it.skipped).length;
  return element("testsuite", { name, ...totals(cases), skipped }, [
    ...(listed.length > 0 ? element("properties", {}, listed) : []),
    ...cases.flatMap((it) => caseLines(name, it)),
  ]);
}

function caseLines(classname: string, { name, seconds = 0, fault, skipped }: TestCase): string[] {
  const said = fault && `${startTag(fault.kind, { type: fault.code, message: fault.message })}>`;
  const children = fault
    ? [`${said}${escapeMarkup(fault.detail ?? fault.message)}</${fault.kind}>`]
    : skipped
      ? ["<skipped/>"]
      : [];
  return element("testcase", { classname, name, time: seconds.toFixed(3) }, children);
}

function totals(cases: readonly TestCase[]) {
  const count = (kind: string) => cases.filter(({ fault }) => fault?.kind === kind).length;
  const time = cases.reduce((sum, { seconds = 0 }) => sum + seconds, 0).toFixed(3);
  return { tests: cases.length, failures: count("failure"), errors: count("error"), time };
}

type Attributes = Record<string, string | number>;

function startTag(tag: string, attributes: Attributes): string {
  const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${escapeMarkup(String(value))}"`);
  return `<${tag}${written.join("")}`;
}

function element(tag: string, attributes: Attributes, children: string[] = []): string[] {
  const start = startTag(tag, attributes);
  return children.length === 0 ? [`${start}/>`] : [`${start}>`, ...children.map((line) => `  ${line}`), `</${tag}>`];
}
