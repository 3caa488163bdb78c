import { basename } from "node:path";
import { problem } from "../../core/codes.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { nameSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";

/** One truth, and the callsets that are measured against it. Paths are as this process can open them. */
export interface StudySample {
  truth: string[];
  regions: string;
  /** Each callset's VCF, by its name. */
  calls: Map<string, string>;
}

export interface NamedSample extends StudySample {
  id: string;
  group?: string;
}

/** The files of one sample, or of a sheet's samples, which all have the same callsets. */
export type Study = StudySample | NamedSample[];

/** Completes "The name …". */
export function nameFault(name: string): string | undefined {
  return nameSchema.safeParse(name).error?.issues[0]?.message;
}

/** Reads `NAME=VCF` texts. A bare path gets its name from the file. */
export function namedCalls(queries: readonly string[]): Map<string, string> {
  const calls = new Map<string, string>();
  const problems: Problem[] = [];
  const hint = "Give each callset a name of its own, as in --query NAME=VCF.";
  for (const query of queries) {
    const [, name = nameOfFile(query), path = query] = /^([^=/]*)=(.+)$/s.exec(query) ?? [];
    const taken = [...calls.keys()].some((it) => it.toLowerCase() === name.toLowerCase());
    const fault = taken ? "is given to two callsets" : nameFault(name);
    if (fault) problems.push(problem("usage", `The name ${quote(name)} ${fault}.`, { hint }));
    calls.set(name, path);
  }
  failIfAny(problems);
  return calls;
}

function nameOfFile(path: string): string {
  const stem = basename(path).replace(/(\.g)?(\.g?vcf|\.bcf)?(\.b?gz)?$/i, "");
  return (
    stem
      .replace(/[^\w.-]+/g, "_")
      .replace(/^[._-]+/, "")
      .slice(0, 100) || "query"
  );
}
