import { chmodSync, existsSync, lstatSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { hashFiles } from "../../core/hash-files.ts";
import type { Hashed } from "../../core/hashing.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { formatBytes, own, quote } from "../../core/text.ts";
import { confinedEntry, moveInto } from "../../files/collect.ts";
import { outputProblems } from "../../files/inventory.ts";
import { problem as sandboxProblem } from "../../isolation/codes.ts";
import type { Mount } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import type { ReadFile } from "../inputs/read.ts";
import { inputNeeds } from "../inputs/selection.ts";
import {
  boundInputs,
  forComparator,
  type Job,
  type JobStep,
  jobInputs,
  outputsFor,
  stepsOf,
} from "../plan/commands.ts";
import type { Evaluator } from "../plan/schema.ts";
import { type Placeholder, placeholderIn } from "../plan/tokens.ts";
import type { Tool } from "../plan/tool-schema.ts";
import type { JobRecord } from "../run/journal.ts";
import { LAYOUT } from "../run/layout.ts";
import { checkpoint, keepOutputs, type Run } from "../run/run.ts";
import { type Runtime, runtimeOf } from "./runtime.ts";
import { Stage } from "./stage.ts";

/** The comparator that a job serves. */
export interface Subject {
  /** Filled in as the job goes, so that a failed run shows how far it got. */
  record: JobRecord;
  sample?: string;
  /** For the evaluator: the callset's files, and the mounts that show them with their indexes. */
  callset?: { targets: string[]; mounts: Mount[] };
}

/** An input, then its sidecars, in a folder of their own and under their own names. */
export function inputMounts({ plan, files }: Run, id: string): Mount[] {
  return inputNeeds(plan.value, id).map(({ file }) => {
    const { path, real } = files.get(file) as ReadFile;
    return { source: real, target: posix.join("in", id, basename(path)) };
  });
}

/** Runs a job's steps, then moves exactly its declared outputs into the evidence. */
export async function runJob(run: Run, job: Job, subject: Subject): Promise<void> {
  const { id } = subject.record;
  const name = job.role === "caller" ? `caller ${quote(id)}` : `the evaluation of ${quote(id)}`;
  const stage = new Stage(run, job);
  const outputs = new Map(outputsFor(job, id));
  for (const path of outputs.values()) confinedEntry(stage.out, path, { makeFolders: true });
  const steps = stepsOf(job);
  for (const [index, step] of steps.entries()) {
    const label = steps.length > 1 ? `step ${index + 1} of ${name}` : name;
    const log = `${job.role === "caller" ? LAYOUT.callerLogs : LAYOUT.evaluatorLogs}/${id}.${index + 1}.log`;
    await runStep({ run, job, subject, stage, outputs }, step, capitalised(label), log);
    await checkpoint(run, label);
  }
  for (const [role, path] of Object.entries(job.command.collect ?? {})) {
    const source = confinedEntry(stage.scratch, forComparator(path, id));
    if (source) moveInto(stage.out, outputs.get(role) as string, source);
  }
  const place = run.plan.locate([...job.at, "outputs"], "name");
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
  subject.record.outputs = await keepOutputs(run, written);
  stage.remove();
}

interface Scene {
  run: Run;
  job: Job;
  subject: Subject;
  stage: Stage;
  outputs: Map<string, string>;
}

async function runStep(scene: Scene, step: JobStep, label: string, log: string): Promise<void> {
  const { run, job, subject, stage, outputs } = scene;
  const runtime = {
    ...runtimeOf(run, step.tool as Tool),
    ...(step.start && (await scratchProgram(scene, step.start))),
  };
  const logFile = run.evidence.place(log);
  const stdoutFile = step.stdout && join(stage.root, "stdout");
  const inputs = [
    ...jobInputs(run.plan.value, job).flatMap((id) => inputMounts(run, id)),
    ...(subject.callset?.mounts ?? []),
  ];
  try {
    const {
      exitCode,
      seconds,
      problem: fault,
    } = await stage.run({
      label,
      runtime,
      argv: step.argv,
      resolve: (placeholder) => resolvePlaceholder(scene, placeholder),
      inputs: [...new Map(inputs.map((mount) => [mount.target, mount])).values()],
      logFile,
      stdoutFile,
      relay: run.disclosure === "open",
    });
    subject.record.steps.push({
      image: runtime.image,
      executable_sha256: runtime.executableSha256,
      exit_code: exitCode,
      seconds,
      log,
    });
    if (fault) fail({ ...fault, ...run.plan.locate(step.at), hint: `${fault.hint ?? ""} The log is ${log}.`.trim() });
  } finally {
    if (existsSync(logFile)) await run.evidence.adopt([log], run.disclosure);
  }
  if (!step.stdout || !stdoutFile) return;
  const inScratch = placeholderIn(step.stdout)?.name;
  moveInto(inScratch ? stage.scratch : stage.out, inScratch ?? (outputs.get(step.stdout) as string), stdoutFile);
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
  const [{ sha256 }] = (await hashFiles(run.host, "Hashing a generated program", [{ path, noFollow: true }])) as [
    Hashed,
  ];
  return { executable: posix.join("scratch", start), executableSha256: sha256 };
}

function resolvePlaceholder({ run, job, subject, stage, outputs }: Scene, { kind, name }: Placeholder): string[] {
  const input = (id: string) => stage.inside((inputMounts(run, id)[0] as Mount).target);
  const { record, sample, callset } = subject;
  switch (kind) {
    case "input":
      return [input(name)];
    case "binding":
      return boundInputs(run.plan.value, name).map(input);
    case "output":
      return [stage.inside("out", outputs.get(name) as string)];
    case "evaluation":
      return [stage.inside("out", forComparator((job.command as Evaluator).output_prefix as string, record.id))];
    case "scratch":
      return [stage.inside("scratch", name)];
    default:
      return (
        own(
          { id: [record.id], sample: [sample as string], callset: callset?.targets.map((it) => stage.inside(it)) },
          name,
        ) ?? []
      );
  }
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
