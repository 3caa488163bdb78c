import { formatCount } from "../core/text.ts";
import type { Check } from "../gate/checks.ts";
import type { Changes } from "../gate/variant-changes.ts";
import { describeList, describeLists, namedInEach } from "./changes.ts";
import type { Table } from "./model.ts";
import { MOST_PLAIN_ROWS, sampleColumn, table } from "./table.ts";

function checksTable(title: string, checks: readonly Check[]): Table {
  const rows = table(`${title} (${formatCount(checks.length)})`, checks, {
    Result: (it) => (it.passed ? "pass" : "FAIL"),
    Sample: sampleColumn(checks),
    Callset: (it) => it.callset,
    Check: (it) => it.name,
    Required: (it) => it.requirement,
    Observed: (it) => it.observed,
  });
  return { ...rows, outcomes: checks.map(({ passed }) => (passed ? "pass" : "fail")) };
}

export function passedChecksTable(checks: readonly Check[]): Table {
  const passed = checks.filter((it) => it.passed);
  return { ...checksTable("Passed checks", passed), appendix: passed.length > MOST_PLAIN_ROWS };
}

export function failedChecksTable(checks: readonly Check[], changes: readonly Changes[]): Table {
  const failed = checks.filter(({ passed }) => !passed);
  const most = namedInEach(failed.length);
  const variantsOf = ({ sample, callset, cause, variants = {} }: Check) => {
    const { lost, newly_false, missed, false_calls } = variants;
    const list = changes.find((it) => it.sample === sample && it.callset === callset)?.not_detected;
    if (cause?.code === "gate_not_detected" && list?.count) return [describeList("not detected", list, Infinity)];
    // What changed is the likelier cause. The older errors are named when nothing did.
    return describeLists(lost || newly_false ? { lost, newly_false } : { missed, false_calls }, most);
  };
  return {
    ...checksTable("Failed checks", failed),
    // The row says all of a figure that is too low.
    causes: failed.map(({ cause }) => (cause?.code === "gate_below_minimum" ? undefined : cause)),
    details: failed.map(variantsOf),
  };
}
