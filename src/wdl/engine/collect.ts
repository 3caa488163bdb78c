import * as fs from "node:fs";
import { join, posix } from "node:path";
import { hashFiles } from "../../core/hash-files.ts";
import { isWithin } from "../../core/paths.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { formatBytes, formatCount } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import { problem } from "../codes.ts";
import type { Budgets } from "../settings.ts";
import type { Run } from "./context.ts";
import type { Artifact } from "./records.ts";

interface Found {
  output: string;
  source: string;
  path: string;
  stats: fs.BigIntStats;
}

interface Kept {
  output: string;
  name: string;
  /** The folder in which the task, or the inputs, named it. */
  origin: string;
  path: string;
}

/** Takes the files of a workflow's declared outputs into the evidence, and nothing else that its tasks left. */
export class Collector {
  readonly #run: Run;
  readonly #declared: Omit<Found, "stats">[] = [];
  readonly #uses = new Map<string, number>();
  /** For each output's files of one stem, the number of the folder that each origin has. */
  readonly #folders = new Map<string, Map<string, number>>();

  constructor(run: Run) {
    this.#run = run;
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
    const path = posix.join(this.#run.request.under ?? "", "outputs", folder, storable(name));
    this.#declared.push({ output, source: this.#run.confined(seen), path });
    return path;
  };

  async collect(): Promise<Artifact[]> {
    const { host, evidence, request, disclosure } = this.#run;
    const files = this.#declared.flatMap((declared) => expand(declared, declared.source));
    failIfAny(budgetProblems(files, request.budgets));
    // A link costs nothing, and is the file's only name once the private folder is gone. A second use needs a copy.
    const linked = new Set<bigint>();
    const requests = files.map(({ source, path, stats }) => {
      const place = evidence.place(path);
      if (linked.has(stats.ino)) return { path: source, copyTo: place, noFollow: true };
      linked.add(stats.ino);
      fs.linkSync(source, place);
      return { path: place, noFollow: true };
    });
    try {
      const hashes = await hashFiles(host, "Hashing outputs", requests);
      return files.map(({ output, path }, index) => {
        const { size, sha256 } = evidence.record(path, hashes[index] as (typeof hashes)[number], disclosure);
        return { output, path, size, sha256 };
      });
    } catch (error) {
      fs.rmSync(join(evidence.root, request.under ?? "", "outputs"), { recursive: true, force: true });
      throw error;
    }
  }
}

/** A file, or the files of a folder. In a folder, a link may lead to one of its own files. */
function expand(entry: Omit<Found, "stats">, root: string): Found[] {
  const source = fs.realpathSync.native(entry.source);
  const stats = fs.statSync(source, { bigint: true });
  if (stats.isFile() && isWithin(root, source)) return [{ ...entry, source, stats }];
  if (stats.isDirectory() && source === entry.source) {
    return listFolder(source).flatMap((name) =>
      expand({ ...entry, source: join(source, name), path: `${entry.path}/${storable(name)}` }, root),
    );
  }
  const message = `The output ${entry.output} holds something that is not a file of its own.`;
  return fail(problem("output_escapes", message, { hint: "Have the task copy what its links lead to." }));
}

/** What a file's name has in common with those of its indexes: `a` for `a.bam`, `a.bai` and `a.bam.bai`. */
function indexedStem(name: string): string {
  return name.replace(/(\.(bam|cram|fa|fna|fasta|b?gz|bai|crai|csi|tbi|idx|fai|gzi|dict))+$/, "");
}

/** `SHA256SUMS` has one line for each name. */
function storable(name: string): string {
  return name.replace(/[\p{Cc}\\]/gu, (character) => encodeURIComponent(character));
}

function budgetProblems(files: readonly Found[], budgets: Budgets): Problem[] {
  const sizes = files.map(({ stats }) => Number(stats.size));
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
