import { renameSync } from "node:fs";
import { join } from "node:path";
import type { EvidenceFile } from "../../evidence/manifest.ts";
import type { StepKey } from "../../execution/reuse/key.ts";
import { moveInto } from "../../files/collect.ts";
import { outputsFor } from "../plan/commands.ts";
import { commandRecordSchema, type OutputRecord } from "../run/journal.ts";
import type { PlannedStep, Scene } from "./scene.ts";

const logName = (index: number) => `logs/${index + 1}`;
const outputName = (index: number) => `outputs/${index + 1}`;

/** A command's steps hand files on through a scratch folder that is not kept, so they are reused all or none. */
export function commandKey({ run, pinned, command, subject, stage }: Scene, steps: PlannedStep[]) {
  const { finished } = run.evidence;
  finished?.contents.remember([...pinned.files.values()].map(({ hashed }) => hashed));
  const launched = steps.map(({ launch }) => stage.stepOf(launch));
  return finished?.keys.of(launched, {
    steps: steps.map(({ step, launch }) => [step.use?.tool, launch.runtime.executableSha256, step.stdout]),
    outputs: outputsFor(command, subject.id),
    collect: command.fields.collect,
  });
}

/** Leaves the stage and the logs as the steps would have. False when they have to run. */
export async function reuseCommand(scene: Scene, key: StepKey, steps: PlannedStep[]): Promise<boolean> {
  const { run, command, subject, stage } = scene;
  const folder = join(stage.root, "reused");
  const records = commandRecordSchema.shape.steps.length(steps.length);
  const earlier = await run.evidence.finished?.restore(key, folder, records);
  if (!earlier) return false;
  for (const [index, [, path]] of outputsFor(command, subject.id).entries())
    moveInto(stage.out, path, join(folder, outputName(index)));
  const logs = steps.map(({ log }) => log);
  for (const [index, log] of logs.entries()) renameSync(join(folder, logName(index)), run.evidence.place(log));
  await run.evidence.adopt(logs, run.disclosure);
  subject.steps.push(...earlier.map((step, index) => ({ ...step, log: logs[index] as string, reused: true as const })));
  return true;
}

export function listFinished({ run: { evidence }, subject }: Scene, key: StepKey, outputs: OutputRecord[]): void {
  const file = (name: string, path: string) => ({ name, path, sha256: (evidence.listed(path) as EvidenceFile).sha256 });
  const files = [
    ...subject.steps.map(({ log }, index) => file(logName(index), log)),
    ...outputs.map(({ path }, index) => file(outputName(index), path)),
  ];
  evidence.finished?.add(key, { record: subject.steps, files });
}
