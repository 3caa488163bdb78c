import { relative, resolve } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "./codes.ts";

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

/** The commits of a checkout. Any failure of git stops the step: "could not look" must never read as "not there". */
export class Repository {
  readonly root: string;
  readonly #host: Host;

  private constructor(host: Host, root: string) {
    this.#host = host;
    this.root = root;
  }

  /** The checkout that holds `folder`, with `commit` fetched if the checkout is too shallow to have it. */
  static async open(host: Host, folder: string, commit: string): Promise<Repository> {
    const [up = "", shallow] = String(
      await new Repository(host, folder).#git(["rev-parse", "--show-cdup", "--is-shallow-repository"]),
    ).split("\n");
    const repository = new Repository(host, resolve(folder, up));
    if ((await host.git(["cat-file", "-e", `${commit}^{commit}`], { cwd: folder })).exitCode !== 0) {
      await repository.#git([
        "fetch",
        "--no-tags",
        "--no-recurse-submodules",
        ...(shallow === "true" ? ["--depth=1"] : []),
        "origin",
        commit,
      ]);
    }
    return repository;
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
    const hint =
      "A pull request is judged by its base commit. Check the repository out first, and give the job `contents: read`.";
    return fail(problem("base_unreadable", `git ${args[0]} failed: ${stderr.trim()}`, { hint }));
  }
}
