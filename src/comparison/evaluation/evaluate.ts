import { statSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { identityOf } from "../../core/files.ts";
import { quote } from "../../core/text.ts";
import type { Mount } from "../../isolation/spec.ts";
import { evaluatorJobs } from "../plan/commands.ts";
import type { CallsetRecord, JobRecord } from "../run/journal.ts";
import type { Run } from "../run/run.ts";
import { inputMounts, runJob } from "../tools/run-command.ts";
import { recordScores } from "./scores.ts";

/** The second phase: one evaluation for each callset. `root` is the folder that the records' paths start from. */
export async function evaluateCallsets(run: Run, callsets: readonly CallsetRecord[], root: string): Promise<void> {
  for (const { path, sha256 } of callsets.flatMap(({ outputs }) => outputs)) {
    const identity = identityOf(statSync(join(root, path), { bigint: true }));
    run.checkpoints.protect([{ label: `The output ${quote(path)}`, path: join(root, path), sha256, identity }]);
  }
  for (const callset of callsets) {
    const record: JobRecord = { id: callset.id, steps: [], outputs: [] };
    run.journal.evaluations.push(record);
    const files = callsetMounts(run, callset, root);
    const mounted = { targets: files.map(([{ target }]) => target), mounts: files.flat() };
    for (const job of evaluatorJobs(run.plan.value))
      await runJob(run, job, { record, sample: callset.sample, callset: mounted });
  }
  await recordScores(run, callsets, root);
}

/** Each file of a callset, followed by its indexes: an input's sidecars, or the outputs that extend its name. */
function callsetMounts(run: Run, { inputs, files, outputs }: CallsetRecord, root: string): [Mount, ...Mount[]][] {
  const written = files.map((file, index) =>
    [file, ...outputs.map(({ path }) => path).filter((path) => path.startsWith(`${file}.`))].map((path) => ({
      source: join(root, path),
      target: posix.join("callset", String(index + 1), basename(path)),
    })),
  );
  return [...inputs.map((id) => inputMounts(run, id)), ...written] as [Mount, ...Mount[]][];
}
