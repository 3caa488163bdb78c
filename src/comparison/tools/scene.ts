import { ok } from "node:assert";
import { posix } from "node:path";
import { own } from "../../core/text.ts";
import type { Mount } from "../../isolation/spec.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { boundInputs } from "../plan/bindings.ts";
import { type CommandStep, forComparator, type ToolCommand } from "../plan/commands.ts";
import { namesUsed, type Placeholder } from "../plan/tokens.ts";
import type { CommandRecord } from "../run/journal.ts";
import type { Run } from "../run/run.ts";
import { runtimeOf } from "./runtime.ts";
import type { Launch, Stage } from "./stage.ts";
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

/** One command, for one subject, on its stage. */
export interface Scene {
  run: Run;
  pinned: PinnedInputs;
  command: ToolCommand;
  subject: Subject;
  stage: Stage;
}

export interface PlannedStep {
  step: CommandStep;
  /** As in "step 2 of caller x". */
  label: string;
  /** In the evidence. */
  log: string;
  launch: Launch;
}

/** What a step starts and what it is shown. */
export function launchOf(scene: Scene, step: CommandStep, label: string, logFile: string): Launch {
  const { run, pinned, command, subject } = scene;
  ok(step.use, "A step has no tool.");
  const inputs = [
    ...command.inputs.flatMap((id) => inputMounts(run.plan, pinned, id)),
    ...(subject.callset?.flat() ?? []),
    ...namesUsed(command.words, "binding").flatMap((role) => workedOut(subject, role) ?? []),
  ];
  return {
    label,
    runtime: {
      ...runtimeOf(run, pinned, step.use),
      ...(step.start && { executable: posix.join("scratch", step.start) }),
    },
    argv: step.argv,
    resolve: (placeholder) => resolvePlaceholder(scene, placeholder),
    inputs: [...new Map(inputs.map((mount) => [mount.target, mount])).values()],
    logFile,
    needs: command.fields.limits,
    onStart: run.onStart,
    relay: run.disclosure === "open",
  };
}

/** The plan's rules let a command name only the roles that it declares. */
export function outputPath({ command, subject }: Scene, role: string): string {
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
