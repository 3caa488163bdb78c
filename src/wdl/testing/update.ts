import { rewriteDocument } from "../../core/document.ts";
import type { Fixture } from "../fixtures/fixture.ts";
import { RECORDED } from "../fixtures/rules.ts";
import type { Assertion } from "../fixtures/schema.ts";
import type { Finished } from "./observe.ts";
import type { Verdict } from "./schema.ts";

const KINDS = [
  [/\.g?vcf(\.b?gz)?$/, "vcf_digest"],
  [/\.bam$/, "bam_digest"],
  [/\.b?gz$/, "content_digest"],
] as const;

/** Their bytes follow the offsets or the times of other files, and so differ between two right runs. */
const UNSTABLE = /\.(bai|crai|csi|tbi|gzi|idx|zip|tar|tgz|tar\.gz|cram|bcf|html|pdf|log)$/;

/** One assertion for each output, of the kind that survives a second run. */
export function suggestAssertions({ description, outputs, artifacts }: Finished): Assertion[] {
  function suggest(output: string, value: unknown): Assertion[] {
    const holdsFile = artifacts.some(({ path }) => JSON.stringify(value).includes(JSON.stringify(path)));
    if (!holdsFile || (typeof value === "string" && UNSTABLE.test(value))) return [{ kind: "value_equals", output }];
    if (typeof value === "string")
      return [{ kind: KINDS.find(([name]) => name.test(value))?.[1] ?? "file_digest", output }];
    const items = Object.entries(value as object).flatMap(([key, item]) => suggest(`${output}[${key}]`, item));
    // The names, which also fix how many there are.
    return [{ kind: "value_equals", output }, ...items.filter(({ kind }) => kind !== "value_equals")];
  }
  return description.outputs.flatMap(({ name }) => suggest(name, outputs[name]));
}

/** The verdict as it is once its assertion holds what was observed. */
export function recorded(verdict: Verdict): Verdict {
  const { assertion, observed } = verdict;
  if (RECORDED[assertion.kind].length === 0 || typeof observed === "string") return verdict;
  return { assertion: { ...assertion, ...(observed as object) }, observed, passed: true };
}

export function writeAssertions(fixture: Fixture, assertions: readonly Assertion[]): void {
  if (JSON.stringify(assertions) === JSON.stringify(fixture.value.assertions)) return;
  rewriteDocument(fixture, { ...(fixture.written as object), assertions });
}
