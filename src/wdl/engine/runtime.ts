import type { Problem } from "../../core/problems.ts";
import type { Resources } from "../../isolation/spec.ts";
import { problem } from "../codes.ts";
import type { Budgets } from "../settings.ts";
import type { Position } from "../source/loading.ts";
import { type BoundImages, imageFor } from "./images.ts";

/** A task that is ready to run, as `bridge_container.py` asks for it. Its paths are as the controller sees them. */
export interface TaskRequest {
  number: number;
  folder: string;
  name: string;
  at: Position;
  command: string;
  reads_stdout: boolean;
  inputs: { source: string; target: string }[];
  /** The files that its inputs' defaults name, and that are not among `inputs`. */
  unsupplied: string[];
  /** The whole runtime section, evaluated. The fields below are miniwdl's reading of it. */
  runtime: Record<string, unknown>;
  image: string | null;
  cpus: number | null;
  memory_bytes: number | null;
  return_codes: "*" | number | number[];
  fail_on_stderr: boolean;
  retries: number;
  env: Record<string, string>;
}

/** What a task gets of what it asks for. */
export interface Allocation extends Resources {
  image?: string;
  retries: number;
  clamped: Record<string, number>;
  ignored: string[];
  /** Why it may not run at all. */
  problem?: Problem;
}

const HONOURED = [
  ...["docker", "container", "cpu", "memory"],
  ...["returnCodes", "return_codes", "continueOnReturnCode", "failOnStderr", "maxRetries", "max_retries"],
];
/** Each attempt's logs are kept, so their number needs a bound. */
const MAX_RETRIES = 10;
/** Ignoring one of these would test another task than the one that runs elsewhere. */
const REFUSED = ["privileged", "docker_network", "inlineDockerfile"];

export function allocate(task: TaskRequest, images: BoundImages, budgets: Budgets, machine: Resources): Allocation {
  const given = (key: keyof Resources) => Math.min(task[key] || Number.POSITIVE_INFINITY, budgets[key], machine[key]);
  const allowed = {
    cpus: given("cpus"),
    memory_bytes: given("memory_bytes"),
    retries: Math.min(task.retries, MAX_RETRIES),
  };
  const clamped = (["cpus", "memory_bytes", "retries"] as const).filter((key) => (task[key] ?? 0) > allowed[key]);
  const { image, problem: unbound } = imageFor(images, task.name, task.image);
  return {
    image,
    ...allowed,
    clamped: Object.fromEntries(clamped.map((key) => [key, task[key] as number])),
    ignored: Object.keys(task.runtime).filter((key) => !HONOURED.includes(key)),
    problem: refusal(task) ?? unbound,
  };
}

function refusal({ name, runtime }: TaskRequest): Problem | undefined {
  const key = REFUSED.find((it) => Object.hasOwn(runtime, it) && !["false", "none"].includes(String(runtime[it])));
  const hint = "Tasks run from a pinned image, without privileges or a network. Remove the key.";
  return key ? problem("task_privileged", `The task ${name} asks for \`${key}\`.`, { hint }) : undefined;
}
