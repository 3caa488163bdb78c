import { ok } from "node:assert";
import { chmodSync, existsSync, lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { hashFiles } from "../../core/hash-files.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { formatBytes, own, quote } from "../../core/text.ts";
import { confinedEntry, moveInto } from "../../files/collect.ts";
import { outputProblems } from "../../files/inventory.ts";
import { problem as sandboxProblem } from "../../isolation/codes.ts";
import type { Mount } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { boundInputs } from "../plan/bindings.ts";
import type { ToolCommand } from "../plan/commands.ts";
import { type CommandStep, forComparator, outputsFor } from "../plan/commands.ts";
import { namesUsed, type Placeholder, placeholderIn } from "../plan/tokens.ts";
import { type CommandRecord, keyOf, type OutputRecord } from "../run/journal.ts";
import { inSample, LAYOUT } from "../run/layout.ts";
import { checkpoint, keepOutputs, type Run } from "../run/run.ts";
import { type Runtime, runtimeOf } from "./runtime.ts";
import { Stage } from "./stage.ts";
import type { Toolbox } from "./toolbox.ts";
import { inputMounts, inputTarget } from "./toolbox.ts";

/** The comparator that a command serves. */
export interface Subject {
  id: string;
  sample?: string;
  /** Each is added as it ends, so that a failed run shows how far it got. */
  steps: CommandRecord["steps"];
  /** For the evaluator: each of the callset's files, followed by its indexes. */
  callset?: Mount[][];
  /** For the evaluator: the effective regions, where no input holds them. */
  regions?: Mount;
}

/** Runs a command's steps, then moves exactly its declared outputs into the evidence. */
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
  for (const [index, step] of steps.entries()) {
    const label = steps.length > 1 ? `step ${index + 1} of ${name}` : name;
    const log = `${command.role === "caller" ? LAYOUT.callerLogs : LAYOUT.evaluatorLogs}/${id}.${index + 1}.log`;
    await runStep(scene, step, capitalised(label), inSample(run.sample_id, log));
    await checkpoint(run, label);
  }
  for (const [role, path] of Object.entries(fields.collect ?? {})) {
    const source = confinedEntry(stage.scratch, forComparator(path, id));
    if (source) moveInto(stage.out, outputPath(scene, role), source);
  }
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
  stage.remove();
  return kept;
}

interface Scene {
  run: Run;
  pinned: PinnedInputs;
  command: ToolCommand;
  subject: Subject;
  stage: Stage;
}

async function runStep(scene: Scene, step: CommandStep, label: string, log: string): Promise<void> {
  const { run, pinned, command, subject, stage } = scene;
  ok(step.use, "A step has no tool.");
  const runtime = {
    ...runtimeOf(run, pinned, step.use),
    ...(step.start && (await scratchProgram(scene, step.start))),
  };
  const logFile = run.evidence.place(log);
  const stdoutFile = step.stdout && join(stage.root, "stdout");
  const inputs = [
    ...command.inputs.flatMap((id) => inputMounts(run.plan, pinned, id)),
    ...(subject.callset?.flat() ?? []),
    ...namesUsed(command.words, "binding").flatMap((role) => workedOut(subject, role) ?? []),
  ];
  try {
    const {
      exitCode,
      seconds,
      problem: fault,
      ...placement
    } = await stage.run({
      label,
      runtime,
      argv: step.argv,
      resolve: (placeholder) => resolvePlaceholder(scene, placeholder),
      inputs: [...new Map(inputs.map((mount) => [mount.target, mount])).values()],
      logFile,
      stdoutFile,
      needs: command.fields.limits,
      relay: run.disclosure === "open",
    });
    subject.steps.push({
      image: runtime.image,
      executable_sha256: runtime.executableSha256,
      exit_code: exitCode,
      seconds,
      ...placement,
      log,
    });
    if (fault) fail({ ...fault, ...run.plan.locate(step.at), hint: `${fault.hint ?? ""} The log is ${log}.`.trim() });
  } finally {
    if (existsSync(logFile)) await run.evidence.adopt([log], run.disclosure);
  }
  if (!step.stdout || !stdoutFile) return;
  const inScratch = placeholderIn(step.stdout)?.name;
  moveInto(inScratch ? stage.scratch : stage.out, inScratch ?? outputPath(scene, step.stdout), stdoutFile);
}

/** A program that an earlier step wrote has no pin, so its hash is taken as it starts. */
async function scratchProgram(
  { run, stage }: Scene,
  start: string,
): Promise<Pick<Runtime, "executable" | "executableSha256">> {
  const path = confinedEntry(stage.scratch, start);
  if (!path || !lstatSync(path).isFile()) {
    fail(problem("scratch_file_missing", `No earlier step wrote the regular file ${quote(start)} to scratch.`));
  }
  const [hashed] = await hashFiles(run.host, "Hashing a generated program", [{ path, noFollow: true }]);
  return { executable: posix.join("scratch", start), executableSha256: hashed?.sha256 };
}

/** The plan's rules let a command name only the roles that it declares. */
function outputPath({ command, subject }: Scene, role: string): string {
  const path = own(command.fields.outputs, role);
  ok(path, `No output has the role ${role}.`);
  return forComparator(path, subject.id);
}

function resolvePlaceholder(scene: Scene, { kind, name }: Placeholder): string[] {
  const { pinned, command, subject, stage } = scene;
  const input = (id: string) => stage.inside(inputTarget(id, pinned.input(id).path));
  switch (kind) {
    case "input":
      return [input(name)];
    case "binding": {
      const mount = workedOut(subject, name);
      return mount ? [stage.inside(mount.target)] : boundInputs(command, name).map(input);
    }
    case "output":
      return [stage.inside("out", outputPath(scene, name))];
    case "evaluation":
      return [stage.inside("out", forComparator(command.fields.output_prefix ?? "", subject.id))];
    case "scratch":
      return [stage.inside("scratch", name)];
    default: {
      const callset = subject.callset?.flatMap(([file]) => (file ? [stage.inside(file.target)] : []));
      return [own({ id: subject.id, sample: subject.sample, callset }, name) ?? []].flat();
    }
  }
}

function workedOut({ regions }: Subject, role: string): Mount | undefined {
  return role === "effective_bed" ? regions : undefined;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
