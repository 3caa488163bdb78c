import { join, posix, relative } from "node:path";
import { isConfinedPath } from "../../core/paths.ts";
import { removeTree } from "../../core/tree.ts";
import type { EvidenceFile } from "../../evidence/manifest.ts";
import type { StepKey } from "../../execution/reuse/key.ts";
import { collectOutputs } from "../../files/collect.ts";
import type { WorkflowContext } from "./context.ts";
import { filesToKeep } from "./kept-files.ts";
import type { TaskRecord } from "./records.ts";
import { STDERR, STDOUT, WORK } from "./work-folder.ts";

/** With more, a manifest could grow too large to read. A task that would pass it is not kept, and runs again. */
const MAX_KEPT_FILES = 50_000;

/** A task whose command ended well. It is finished only once its outputs have been evaluated too. */
export interface EndedTask {
  /** Absent in a run that keeps no tasks. */
  key?: StepKey;
  record: TaskRecord;
  /** On the host. */
  folder: string;
  /** The places of its inputs, in its work folder. */
  inputs: string[];
}

/**
 * Takes what a task's outputs `used` into the evidence, beside its logs, and lists the task as finished. The paths are
 * as the controller sees them. The files are linked, not copied, since later tasks still read them where they are.
 */
export async function keepTask(context: WorkflowContext, task: EndedTask, used: readonly string[]): Promise<void> {
  const { host, evidence, controllers, disclosure, kept } = context;
  const { key, record, folder } = task;
  if (!key || !evidence.finished) return;
  const names = used.map((seen) => relative(folder, controllers.onHost(seen)));
  const inputs = task.inputs.map((path) => posix.join(WORK, path));
  const found = filesToKeep(folder, [STDOUT, STDERR, ...names], inputs);
  if (!found) return;
  const files = found.files.map((file) => ({ ...file, path: `${record.logs}/${file.name}` }));
  const fresh = files.filter(({ path }) => !evidence.listed(path));
  if (kept.size + fresh.length > MAX_KEPT_FILES || !files.every(({ path }) => isConfinedPath(path))) return;
  const outputs = fresh.map((file) => {
    const by = kept.has(file.inode) ? ("copy" as const) : ("link" as const);
    if (by === "link") kept.set(file.inode, file.path);
    return { ...file, source: join(folder, file.name), by };
  });
  const collected = await collectOutputs(host, evidence.root, outputs).catch((error) => {
    for (const name of [WORK, STDOUT, STDERR].map((it) => `${record.logs}/${it}`))
      if (!evidence.listed(name)) removeTree(join(evidence.root, name));
    throw error;
  });
  for (const file of collected) evidence.record(file.path, file, disclosure);
  evidence.finished.contents.remember(collected);
  evidence.finished.add(key, {
    ...found,
    record,
    files: files.map(({ name, path, executable }) => {
      return { name, path, sha256: (evidence.listed(path) as EvidenceFile).sha256, executable };
    }),
  });
}

/** A kept file that has become one of the workflow's outputs is stored there alone. */
export function dropKeptCopies({ evidence, kept }: WorkflowContext, outputs: { inode: bigint; path: string }[]): void {
  const moved = outputs.flatMap(({ inode, path: to }) => {
    const from = kept.get(inode);
    return from ? [{ from, to }] : [];
  });
  evidence.finished?.move(moved);
  for (const { from } of moved) evidence.remove(from);
}
