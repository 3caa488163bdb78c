import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";
import { baseCommit, eventPayload } from "./event.ts";

const CHECKOUT_HINT =
  "A pull request is judged by its base commit. Check the repository out first, and give the job `contents: read`.";

/** The token goes to git alone, for GitHub's own address, and is never written to the checkout. */
export function withToken(host: Host, token?: string): Host {
  if (!token) return host;
  const key = `http.${host.env.GITHUB_SERVER_URL ?? "https://github.com"}/.extraheader`;
  const env = {
    GIT_CONFIG_COUNT: "2",
    // An empty value drops a header that the checkout kept, since two would be refused.
    ...{ GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: "" },
    ...{ GIT_CONFIG_KEY_1: key, GIT_CONFIG_VALUE_1: `Authorization: Basic ${btoa(`x-access-token:${token}`)}` },
  };
  return { ...host, git: (args, options) => host.git(args, { ...options, env: { ...env, ...options?.env } }) };
}

/**
 * The checkout that holds a folder, going by the path as it is written. Git would go by where links lead, and a pull
 * request could then make a plan look new by turning its folder into a link.
 */
function checkoutOf(folder: string): string {
  if (existsSync(join(folder, ".git"))) return folder;
  if (dirname(folder) !== folder) return checkoutOf(dirname(folder));
  return fail(problem("base_unreadable", "The action's files are not in a Git checkout.", { hint: CHECKOUT_HINT }));
}

/** The commits of a checkout. Any failure of git stops the step: "could not look" must never read as "not there". */
export class Repository {
  readonly root: string;
  readonly #host: Host;

  private constructor(host: Host, root: string) {
    this.#host = host;
    this.root = root;
  }

  /**
   * The checkout that holds `folder`, and the commit that a pull request would change, fetched if the checkout is too
   * shallow to have it. Undefined for any other event.
   */
  static async atBase(
    host: Host,
    folder: string,
    token?: string,
  ): Promise<{ repository: Repository; commit: string } | undefined> {
    const named = baseCommit(host);
    if (!named) return undefined;
    const repository = new Repository(withToken(host, token), checkoutOf(resolve(folder)));
    const commit = (await repository.#mergedInto(eventPayload(host).pull_request?.head?.sha)) ?? named;
    if (!(await repository.#commit(commit))) {
      const shallow = String(await repository.#git(["rev-parse", "--is-shallow-repository"])).startsWith("true");
      const depth = shallow ? ["--depth=1"] : [];
      await repository.#git(["fetch", "--no-tags", "--no-recurse-submodules", ...depth, "origin", commit]);
    }
    return { repository, commit };
  }

  /** GitHub tests a merge into the branch as it is now, and the base that the event names can be older than that. */
  async #mergedInto(head: string | undefined): Promise<string | undefined> {
    const merge = await this.#commit(this.#host.env.GITHUB_SHA ?? "HEAD");
    const [, base, merged] = /^tree \w+\nparent (\w+)\nparent (\w+)\n/.exec(merge ?? "") ?? [];
    return merged === head ? base : undefined;
  }

  /** A commit's own text, which names its parents even in a shallow checkout. */
  async #commit(name: string): Promise<string | undefined> {
    const { exitCode, stdout } = await this.#host.git(["cat-file", "commit", name], { cwd: this.root });
    return exitCode === 0 ? String(stdout) : undefined;
  }

  /** A host path as git names it. */
  pathOf(file: string): string {
    return relative(this.root, resolve(file)).replaceAll("\\", "/");
  }

  /** A file's bytes in a commit, through the commit's own links. Undefined when it has no such file. */
  async read(commit: string, path: string): Promise<Buffer | undefined> {
    const reply = await this.#git(["cat-file", "--batch", "--follow-symlinks"], Buffer.from(`${commit}:${path}\n`));
    const end = reply.indexOf("\n");
    return /^[0-9a-f]+ blob \d+$/.test(reply.toString("utf8", 0, end)) ? reply.subarray(end + 1, -1) : undefined;
  }

  /** Git's hash of a file or folder in a commit, through the commit's own links. */
  async hashOf(commit: string, path: string): Promise<string | undefined> {
    const reply = await this.#git(
      ["cat-file", "--batch-check", "--follow-symlinks"],
      Buffer.from(`${commit}:${path}\n`),
    );
    return /^([0-9a-f]{40,}) /.exec(String(reply))?.[1];
  }

  /** The JSON files of a commit that hold any of the texts. */
  async find(commit: string, texts: readonly string[]): Promise<string[]> {
    const args = [
      "grep",
      "--files-with-matches",
      "--null",
      "--fixed-strings",
      ...texts.flatMap((text) => ["-e", text]),
      commit,
      "--",
      "*.json",
    ];
    const found = String(await this.#git(args, undefined, [0, 1]));
    return found.split("\0").flatMap((entry) => (entry ? [entry.slice(commit.length + 1)] : []));
  }

  async #git(args: string[], input?: Buffer, accepted = [0]): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.#host.git(args, { cwd: this.root, input });
    if (accepted.includes(exitCode)) return stdout;
    return fail(problem("base_unreadable", `git ${args[0]} failed: ${stderr.trim()}`, { hint: CHECKOUT_HINT }));
  }
}
