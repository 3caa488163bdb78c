import { relative, resolve } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";
import { checkoutOf } from "./git.ts";

const CHECKOUT_HINT =
  "A pull request is judged by its base commit. Check the repository out first, and give the job `contents: read`.";

/** The commits of a checkout. Any failure of git stops the step: "could not look" must never read as "not there". */
export class Repository {
  readonly root: string;
  readonly #host: Host;

  /** The checkout that holds `folder`. */
  constructor(host: Host, folder: string) {
    this.#host = host;
    this.root =
      checkoutOf(folder) ??
      fail(problem("base_unreadable", "The action's files are not in a Git checkout.", { hint: CHECKOUT_HINT }));
  }

  async head(): Promise<string> {
    return String(await this.#git(["rev-parse", "--verify", "HEAD"])).trim();
  }

  /** From the commit's own text, which names them even in a shallow checkout. Undefined for a commit that is not here. */
  async parents(commit: string): Promise<string[] | undefined> {
    const { exitCode, stdout } = await this.#host.git(["cat-file", "commit", commit], { cwd: this.root });
    const [header = ""] = String(stdout).split("\nauthor ");
    return exitCode === 0 ? (header.match(/(?<=\nparent )\w+/g) ?? []) : undefined;
  }

  /** Where a branch of the remote is now, if the remote says. */
  async tipOf(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const { stdout } = await this.#host.git(["ls-remote", "origin", ref], { cwd: this.root });
    const lines = String(stdout).split("\n");
    return lines.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
  }

  /** Fetches a commit, unless it is here. A shallow checkout gets none of its history, and a whole one stays whole. */
  async fetch(commit: string): Promise<void> {
    if (!(await this.parents(commit))) await this.#fetch((await this.#isShallow()) ? ["--depth=1"] : [], [commit]);
  }

  /** The commits at which two histories last met. Part of a history could name an older one, so all of it is fetched. */
  async forkPoints(a: string, b: string): Promise<string[]> {
    if (await this.#isShallow()) await this.#fetch(["--unshallow"], [a, b]);
    return String(await this.#git(["merge-base", "--all", a, b], undefined, [0, 1])).match(/\w+/g) ?? [];
  }

  /** A host path as git names it. */
  pathOf(file: string): string {
    return relative(this.root, resolve(file)).replaceAll("\\", "/");
  }

  /** A file's bytes in a commit, through the commit's own links. Undefined when it has no such file. */
  async read(commit: string, path: string): Promise<Buffer | undefined> {
    const reply = await this.#entry("--batch", commit, path);
    const end = reply.indexOf("\n");
    return /^[0-9a-f]+ blob \d+$/.test(reply.toString("utf8", 0, end)) ? reply.subarray(end + 1, -1) : undefined;
  }

  /** Git's hash of a file or folder in a commit, through the commit's own links. */
  async hashOf(commit: string, path: string): Promise<string | undefined> {
    const reply = await this.#entry("--batch-check", commit, path);
    return /^([0-9a-f]{40,}) /.exec(String(reply))?.[1];
  }

  /** The JSON files of a commit that hold any of the texts. */
  async find(commit: string, texts: readonly string[]): Promise<string[]> {
    const patterns = texts.flatMap((text) => ["-e", text]);
    const args = ["grep", "--files-with-matches", "--null", "--fixed-strings", ...patterns, commit, "--", "*.json"];
    const found = String(await this.#git(args, undefined, [0, 1]));
    return found.split("\0").flatMap((entry) => (entry ? [entry.slice(commit.length + 1)] : []));
  }

  #entry(mode: string, commit: string, path: string): Promise<Buffer> {
    return this.#git(["cat-file", mode, "--follow-symlinks"], Buffer.from(`${commit}:${path}\n`));
  }

  async #isShallow(): Promise<boolean> {
    return String(await this.#git(["rev-parse", "--is-shallow-repository"])).startsWith("true");
  }

  #fetch(options: string[], commits: string[]): Promise<Buffer> {
    return this.#git(["fetch", "--no-tags", "--no-recurse-submodules", ...options, "origin", ...commits]);
  }

  async #git(args: string[], input?: Buffer, accepted = [0]): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.#host.git(args, { cwd: this.root, input });
    if (accepted.includes(exitCode)) return stdout;
    return fail(problem("base_unreadable", `git ${args[0]} failed: ${stderr.trim()}`, { hint: CHECKOUT_HINT }));
  }
}
