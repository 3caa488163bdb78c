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
  /** The command of each retry, where it reads `task.attempt`. */
  retry_commands: string[] | null;
  reads_stdout: boolean;
  inputs: { source: string; target: string }[];
  /** The files that its inputs' defaults name, and that are not among `inputs`. */
  unsupplied: string[];
  /** A hash of its declarations' values and its output section. */
  declarations: string;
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
export const MAX_RETRIES = 10;
/** Ignoring one of these would test another task than the one that runs elsewhere. */
const REFUSED = ["privileged", "docker_network", "inlineDockerfile"];

export const GRANTED = ["cpus", "memory_bytes", "retries"] as const;
type Asked = Partial<Record<(typeof GRANTED)[number], number | null>>;

/** What a task gets, and under `clamped` what it asked for, where that was more. */
export function grant(asked: Asked, budgets: Budgets, machine: Resources) {
  const given = (key: keyof Resources) => Math.min(asked[key] || Number.POSITIVE_INFINITY, budgets[key], machine[key]);
  const allowed = {
    cpus: given("cpus"),
    memory_bytes: given("memory_bytes"),
    retries: Math.min(asked.retries ?? 0, MAX_RETRIES),
  };
  const clamped = GRANTED.filter((key) => (asked[key] ?? 0) > allowed[key]);
  return { ...allowed, clamped: Object.fromEntries(clamped.map((key) => [key, asked[key] as number])) };
}

export function allocate(task: TaskRequest, images: BoundImages, budgets: Budgets, machine: Resources): Allocation {
  const { image, problem: unbound } = imageFor(images, task.name, task.image);
  return {
    image,
    ...grant(task, budgets, machine),
    ignored: Object.keys(task.runtime).filter((key) => !HONOURED.includes(key)),
    problem: refusal(task) ?? unbound,
  };
}

function refusal({ name, runtime }: TaskRequest): Problem | undefined {
  const key = REFUSED.find((it) => Object.hasOwn(runtime, it) && !["false", "none"].includes(String(runtime[it])));
  const hint = "Tasks run from a pinned image, without privileges or a network. Remove the key.";
  return key ? problem("task_privileged", `The task ${name} asks for \`${key}\`.`, { hint }) : undefined;
}
