import type { Assertion } from "../fixtures/schema.ts";
import type { Finished } from "./observe.ts";

/** The first that fits a file's name. Any other file is held to its bytes. */
const KINDS = [
  [/\.(g?vcf(\.b?gz)?|bcf)$/, "vcf_digest"],
  [/\.bam$/, "bam_digest"],
  [/\.sam(\.b?gz)?$/, "sam_digest"],
  [/\.cram$/, "cram_digest"],
  [/\.(bai|crai|csi|tbi)$/, "index"],
  // Their bytes follow offsets, times and durations, which two runs may share by chance.
  [/\.(gzi|idx|zip|tar|tgz|tar\.(gz|bz2|xz|zst)|html|pdf|log)$/, "not_empty"],
  [/\.b?gz$/, "content_digest"],
] as const;

/** The strongest assertions for every output, with nothing recorded in them yet. */
export function suggestAssertions({ description, outputs, artifacts }: Finished): Assertion[] {
  const paths = new Set(artifacts.map(({ path }) => path));
  function ofFiles(output: string, value: unknown): Assertion[] {
    if (typeof value !== "string") return itemsOf(output, value).flatMap((item) => ofFiles(...item));
    if (paths.has(value)) return [{ kind: KINDS.find(([name]) => name.test(value))?.[1] ?? "file_digest", output }];
    const inFolder = [...paths].filter((path) => path.startsWith(`${value}/`));
    return inFolder.flatMap((path) => ofFiles(`${output}[${path.slice(value.length + 1)}]`, path));
  }
  // The value holds the files' names, which also fix how many there are.
  return description.outputs.flatMap(({ name }) => [
    ...(paths.has(outputs[name] as string) ? [] : [{ kind: "value_equals", output: name } as const]),
    ...ofFiles(name, outputs[name]),
  ]);
}

/** What may still hold of an output for which a recorded assertion did not hold twice. */
export function weakerThan(assertion: Assertion): Assertion[] {
  if (assertion.kind === "fails" || assertion.kind === "not_empty") return [];
  if (assertion.kind !== "value_equals") return [{ kind: "not_empty", output: assertion.output }];
  return itemsOf(assertion.output, assertion.expected).map(([output]) => ({ kind: "value_equals", output }));
}

function itemsOf(output: string, value: unknown): [selector: string, item: unknown][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).map(([key, item]) => [`${output}[${key}]`, item]);
}
