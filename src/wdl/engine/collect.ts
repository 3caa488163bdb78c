import * as fs from "node:fs";
import { join, posix } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { formatBytes, formatCount } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import { collectOutputs, type Output } from "../../files/collect.ts";
import { indexedStem } from "../../files/sidecars.ts";
import { problem } from "../codes.ts";
import type { Budgets } from "../settings.ts";
import type { WorkflowContext } from "./context.ts";
import { dropKeptCopies } from "./keep-task.ts";
import type { Artifact } from "./records.ts";

type Declared = Omit<Output, "by"> & { output: string };
type Found = Declared & { size: number; inode: bigint };

interface Kept {
  output: string;
  name: string;
  /** The folder in which the task, or the inputs, named it. */
  origin: string;
  path: string;
}

/** Takes the files of a workflow's declared outputs into the evidence, and nothing else that its tasks left. */
export class Collector {
  readonly #context: WorkflowContext;
  readonly #declared: Declared[] = [];
  readonly #uses = new Map<string, number>();
  /** For each output's files of one stem, the number of the folder that each origin has. */
  readonly #folders = new Map<string, Map<string, number>>();

  constructor(context: WorkflowContext) {
    this.#context = context;
  }

  /**
   * Returns the path that the file or folder will have. Files of one output that share a name are kept apart, and an
   * index lies beside a file only if they came from one folder.
   */
  readonly keep = ({ output, name, origin, path: seen }: Kept): string => {
    const file = JSON.stringify([output, origin, name]);
    const use = (this.#uses.get(file) ?? 0) + 1;
    this.#uses.set(file, use);
    const family = `${output}/${indexedStem(storable(name))}`;
    const folders = this.#folders.get(family) ?? new Map<string, number>();
    const count = folders.get(`${use}:${origin}`) ?? folders.size + 1;
    this.#folders.set(family, folders.set(`${use}:${origin}`, count));
    const folder = count === 1 ? output : `${output}.${count}`;
    const path = posix.join(this.#context.request.under ?? "", "outputs", folder, storable(name));
    this.#declared.push({ output, source: this.#context.confined(seen), path });
    return path;
  };

  async collect(): Promise<Artifact[]> {
    const { host, evidence, request, disclosure } = this.#context;
    const found = this.#declared.flatMap((declared) => expand(declared, declared.source));
    const files = found.map((it) => ({ ...it, by: this.#takenBy(it.inode) }));
    failIfAny(budgetProblems(files, request.budgets));
    try {
      const collected = await collectOutputs(host, evidence.root, files);
      dropKeptCopies(
        this.#context,
        collected.filter(({ by }) => by === "link"),
      );
      return collected.map(({ output, path, size, sha256 }) => {
        evidence.record(path, { size, sha256 }, disclosure);
        return { output, path, size, sha256 };
      });
    } catch (error) {
      fs.rmSync(join(evidence.root, request.under ?? "", "outputs"), { recursive: true, force: true });
      throw error;
    }
  }

  /**
   * A linked file changes its times when its other name is removed, which fails whoever reads it then. A test's outputs
   * are judged during that removal, and are small enough to copy.
   */
  #takenBy(inode: bigint): Output["by"] {
    const { backing, linked } = this.#context;
    if (backing === "memory" || linked.has(inode)) return "copy";
    linked.add(inode);
    return "link";
  }
}

/** A file, or the files of a folder. In a folder, a link may lead to one of its own files. */
function expand(entry: Declared, root: string): Found[] {
  const source = fs.realpathSync.native(entry.source);
  const stats = fs.statSync(source, { bigint: true });
  if (stats.isFile() && isWithin(root, source))
    return [{ ...entry, source, size: Number(stats.size), inode: stats.ino }];
  if (stats.isDirectory() && source === entry.source) {
    return listFolder(source).flatMap((name) =>
      expand({ ...entry, source: join(source, name), path: `${entry.path}/${storable(name)}` }, root),
    );
  }
  const message = `The output ${entry.output} holds something that is not a file of its own.`;
  return fail(problem("output_escapes", message, { hint: "Have the task copy what its links lead to." }));
}

/** `SHA256SUMS` has one line for each name. */
function storable(name: string): string {
  return name.replace(/[\p{Cc}\\]/gu, (character) => encodeURIComponent(character));
}

function budgetProblems(files: readonly Found[], budgets: Budgets): Problem[] {
  const sizes = files.map(({ size }) => size);
  const measures = [
    ["artifacts", "The number of output files", files.length, formatCount],
    ["artifact_bytes", "The largest output file", sizes.reduce((a, b) => Math.max(a, b), 0), formatBytes],
    ["output_bytes", "The size of all output files", sizes.reduce((a, b) => a + b, 0), formatBytes],
  ] as const;
  return measures
    .filter(([budget, , found]) => found > budgets[budget])
    .map(([budget, what, found, format]) =>
      problem("artifact_limit", `${what} is ${format(found)}; the budget is ${format(budgets[budget])}.`, {
        hint: `If the workflow needs more, raise the budget \`${budget}\`.`,
      }),
    );
}
