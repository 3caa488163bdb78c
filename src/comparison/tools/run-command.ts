import { chmodSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { hashFiles } from "../../core/hash-files.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { formatBytes, quote } from "../../core/text.ts";
import { confinedEntry, moveInto } from "../../files/collect.ts";
import { outputProblems } from "../../files/inventory.ts";
import { problem as sandboxProblem } from "../../isolation/codes.ts";
import { problem } from "../codes.ts";
import { forComparator, outputsFor, type ToolCommand } from "../plan/commands.ts";
import { placeholderIn } from "../plan/tokens.ts";
import type { OutputRecord } from "../run/journal.ts";
import { inSample, keyOf, LAYOUT } from "../run/layout.ts";
import { checkpoint, keepOutputs, type Run } from "../run/run.ts";
import { commandKey, listFinished, reuseCommand } from "./reuse.ts";
import { launchOf, outputPath, type PlannedStep, type Scene, type Subject } from "./scene.ts";
import { Stage } from "./stage.ts";
import type { Toolbox } from "./toolbox.ts";

/** Runs or reuses a command's steps, then moves exactly its declared outputs into the evidence. */
export async function runCommand(
  run: Run,
  tools: Toolbox,
  command: ToolCommand,
  subject: Subject,
): Promise<OutputRecord[]> {
  const { id } = subject;
  const { steps, fields } = command;
  const key = quote(keyOf({ id, sample_id: run.sample_id }));
  const name = command.role === "caller" ? `caller ${key}` : `the evaluation of ${key}`;
  const stage = new Stage(run, tools, fields);
  const outputs = new Map(outputsFor(command, id));
  const scene = { run, pinned: tools.pinned, command, subject, stage };
  for (const path of outputs.values()) confinedEntry(stage.out, path, { makeFolders: true });
  const logs = command.role === "caller" ? LAYOUT.callerLogs : LAYOUT.evaluatorLogs;
  const planned = steps.map((step, index) => {
    const label = steps.length > 1 ? `step ${index + 1} of ${name}` : name;
    const log = inSample(run.sample_id, `${logs}/${id}.${index + 1}.log`);
    return { step, label, log, launch: launchOf(scene, step, capitalised(label), join(run.evidence.root, log)) };
  });
  const stepKey = await commandKey(scene, planned);
  if (stepKey && (await reuseCommand(scene, stepKey, planned))) await checkpoint(run, name);
  else await stage.inTurn(() => runSteps(scene, planned));
  const place = run.plan.locate([...command.at, "outputs"], "name");
  failIfAny(
    outputProblems(stage.out, [...outputs.values()], capitalised(name)).map((found) => ({ ...found, ...place })),
  );
  const size = [...outputs.values()].reduce((sum, path) => sum + lstatSync(join(stage.out, path)).size, 0);
  if (size > stage.limits.output_bytes) {
    const message = `The outputs of ${name} are ${formatBytes(size)}; the limit is ${formatBytes(stage.limits.output_bytes)}.`;
    fail(sandboxProblem("output_overflow", message, { ...place, hint: "Raise `limits.output_bytes`." }));
  }
  const written = [...outputs].map(([role, path]) => ({
    role,
    path,
    source: join(stage.out, path),
    by: "move" as const,
  }));
  // No set-user-ID bit survives, and no mode that would keep a reader out.
  for (const { source } of written) chmodSync(source, 0o644);
  const kept = await keepOutputs(run, written);
  if (stepKey) listFinished(scene, stepKey, kept);
  stage.remove();
  return kept;
}

async function runSteps(scene: Scene, steps: readonly PlannedStep[]): Promise<void> {
  const { run, command, subject, stage } = scene;
  for (const step of steps) {
    await runStep(scene, step);
    await checkpoint(run, step.label);
  }
  for (const [role, path] of Object.entries(command.fields.collect ?? {})) {
    const source = confinedEntry(stage.scratch, forComparator(path, subject.id));
    if (source) moveInto(stage.out, outputPath(scene, role), source);
  }
}

async function runStep(scene: Scene, { step, log, launch }: PlannedStep): Promise<void> {
  const { run, subject, stage } = scene;
  const { image, executableSha256 } = launch.runtime;
  const executable_sha256 = step.start ? await scratchProgramHash(scene, step.start) : executableSha256;

  const stdoutFile = step.stdout && join(stage.root, "stdout");
  try {
    const { exitCode, problem: fault, ...result } = await stage.run({ ...launch, stdoutFile });
    subject.steps.push({ image, executable_sha256, exit_code: exitCode, ...result, log });
    if (fault) fail({ ...fault, ...run.plan.locate(step.at), hint: `${fault.hint ?? ""} The log is ${log}.`.trim() });
  } finally {
    await run.evidence.adopt([log], run.disclosure);
  }
  if (!step.stdout || !stdoutFile) return;
  const inScratch = placeholderIn(step.stdout)?.name;
  moveInto(inScratch ? stage.scratch : stage.out, inScratch ?? outputPath(scene, step.stdout), stdoutFile);
}

/** A program that an earlier step wrote has no pin, so its hash is taken as it starts. */
async function scratchProgramHash({ run, stage }: Scene, start: string) {
  const path = confinedEntry(stage.scratch, start);
  if (!path || !lstatSync(path).isFile()) {
    fail(problem("scratch_file_missing", `No earlier step wrote the regular file ${quote(start)} to scratch.`));
  }
  const [hashed] = await hashFiles(run.host, "Hashing a generated program", [{ path, noFollow: true }]);
  return hashed?.sha256;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
