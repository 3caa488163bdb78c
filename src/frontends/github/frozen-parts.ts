import { comparatorsOf } from "../../comparison/comparators/index.ts";
import type { Plan } from "../../comparison/plan/schema.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { artifactNames } from "./artifacts.ts";
import { problem } from "./codes.ts";
import type { Job } from "./define.ts";
import { evidenceFolder, runArtifactName } from "./evidence.ts";

/** Each part has a name of its own, since a run holds one artifact a name. */
export function partName(runId: unknown, only?: string): string {
  return `${runArtifactName(runId)}-frozen${only === undefined ? "" : `-${only}`}`;
}

export function partNamesOf(plan: Plan): string[] {
  const choices = new Set(comparatorsOf(plan).flatMap(({ declared, key }) => [declared.id, key]));
  return [undefined, ...choices].map((only) => partName(plan.run_id, only));
}

/** Downloads the named artifacts or, with none named, those that `freeze` uploaded for this plan in this run. */
export async function downloadParts(job: Job, plan: Plan, named?: readonly string[]): Promise<string[]> {
  const names = named ?? (await artifactNames()).filter((name) => partNamesOf(plan).includes(name));
  if (names.length === 0) {
    const hint = "Make this job need the freeze jobs, or name the parts in `artifacts` or `frozen`.";
    fail(problem("artifact_download_failed", `This run has no frozen part of ${quote(plan.run_id)}.`, { hint }));
  }
  return Promise.all(names.map((artifact) => evidenceFolder(job, { artifact })));
}

/** The digests in any text, such as a job's outputs as JSON. `NAME=DIGEST` counts only for one of `names`. */
export function expectedDigests(text: string, names: readonly string[]): string[] {
  const found = [...text.matchAll(/(?:([\w.@-]+)=)?(sha256:\w+)/g)];
  return found.flatMap(([, name, digest = ""]) => (name === undefined || names.includes(name) ? [digest] : []));
}
