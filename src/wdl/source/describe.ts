import type { Digest } from "../../core/digest.ts";
import { fail, failIfAny, type Place } from "../../core/problems.ts";
import { quote, some } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { Miniwdl } from "./bridge/miniwdl.ts";
import { type Finding, Loading, type Position } from "./loading.ts";
import type { SourceFile, WdlSource } from "./source.ts";

/** A WDL type, taken apart. A pair's members are `left` and `right`. */
export type Shape = { optional: boolean } & (
  | { kind: "Boolean" | "Int" | "Float" | "String" | "File" | "Directory" | "Any" | "Object" }
  | { kind: "Array"; nonempty: boolean; item: Shape }
  | { kind: "Map"; key: Shape; item: Shape }
  | { kind: "Pair" | "Struct"; members: Record<string, Shape> }
);

export interface Declared {
  /** Without the workflow's name. An input that a call leaves open is `call.input`. */
  name: string;
  type: string;
  shape: Shape;
}

export interface DeclaredInput extends Declared {
  required: boolean;
  /** As WDL. */
  default: string | null;
  description: string | null;
}

/** miniwdl's verdict on one of the given inputs: the declared input that it sets, or what is wrong with it. */
export interface GivenInput {
  key: string;
  name?: string;
  error?: string;
  /** Every `File` and `Directory` in its value. */
  paths: { path: string; folder: boolean }[];
}

export interface TaskImage {
  task: string;
  /** False when the image depends on a file, a call's output or an input that was not given. */
  known: boolean;
  /** Null when it is unknown, or when the task names none. */
  image: string | null;
}

/** The most that any call of a task asks for, as far as can be told before a run. */
export interface TaskRequests {
  task: string;
  cpus?: number;
  memory_bytes?: number;
  retries?: number;
}

/** A URL that a task's declaration would hold as a `File` or `Directory`. */
export interface TaskUrl {
  task: string;
  name: string;
  url: string;
  place: Place;
}

export interface Call {
  /** Under the names of the calls of any enclosing workflows, as in `align.sort`. */
  name: string;
  /** With the name of its file among the source's. Null for a workflow. */
  task: { name: string; source: string } | null;
  scattered: boolean;
  outputs: string[];
}

export interface Description {
  kind: "workflow" | "task";
  name: string;
  wdl_version: string;
  description: string | null;
  inputs: DeclaredInput[];
  outputs: Declared[];
  given: GivenInput[];
  calls: Call[];
  /** Of the tasks that can run with the given inputs. */
  images: TaskImage[];
  requests: TaskRequests[];
  /** Those with no local copy, as far as they can be told before a run. */
  urls: TaskUrl[];
  /** The URLs with a local copy that the WDL or its inputs name. */
  mapped: string[];
  /** The entry and its imports. */
  files: SourceFile[];
  digest: Digest;
  treeDigest: Digest;
}

type Described = Omit<Description, "files" | "digest" | "treeDigest" | "urls"> & {
  urls: (Omit<TaskUrl, "place"> & { at: Position })[];
};

/** The named task, else the workflow, else the only task. `mapped` URLs have local copies. Throws when the source is not valid. */
export async function describeSource(
  miniwdl: Miniwdl,
  source: WdlSource,
  { task, inputs = {}, mapped = [] }: { task?: string; inputs?: Record<string, unknown>; mapped?: string[] } = {},
): Promise<Description> {
  const loading = new Loading(source);
  const { errors, tasks, target } = await miniwdl.request<{
    errors: Finding[];
    tasks: string[];
    target: Described | null;
  }>("interface.describe", { ...loading.request, task: task ?? null, inputs, files: mapped }, { read: loading.read });
  failIfAny(loading.problems(errors));
  if (target) {
    const urls = target.urls.map(({ at, ...it }) => ({ ...it, place: loading.place(at) }));
    return {
      ...target,
      urls,
      files: [...loading.files.values()],
      digest: loading.digest,
      treeDigest: loading.treeDigest,
    };
  }
  const message = task ? `There is no task ${quote(task)}.` : "There is no workflow to run.";
  const hint = tasks.length > 0 ? `Name one of the tasks: ${some(tasks, 12)}.` : undefined;
  return fail(problem("wdl_target_missing", message, { ...loading.place(null), hint }));
}

/** The names that one file declares, without its imports. A file that does not parse has none. */
export function declaredIn(miniwdl: Miniwdl, text: string): Promise<{ workflow: string | null; tasks: string[] }> {
  return miniwdl.request("interface.declared", { text });
}
