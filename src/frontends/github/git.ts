import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "../../commands/define.ts";
import type { Host } from "../../core/host.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";

/**
 * The checkout that holds a folder, going by the path as it is written. Git would go by where links lead, and a pull
 * request could then make a plan look new by turning its folder into a link.
 */
export function checkoutOf(folder: string): string | undefined {
  const path = resolve(folder);
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : checkoutOf(dirname(path));
}

/**
 * In a container job the runner's user owns the checkout and the job's user is another, so git calls its ownership
 * dubious. What the job itself checked out is trusted, one call at a time. No other repository is.
 */
export function trustingWorkspace({ git, env: { GITHUB_WORKSPACE: workspace } }: Host): Host["git"] {
  return (args, options) => {
    const checkout = checkoutOf(canonicalPath(options?.cwd ?? "."));
    const trusted = checkout && workspace && isWithin(canonicalPath(workspace), checkout);
    return git(trusted ? ["-c", `safe.directory=${checkout}`, ...args] : args, options);
  };
}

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

/** A command whose calls of git carry the token. */
export function withGitToken(command: Command, token?: string): Command {
  return { ...command, run: (input, host) => command.run(input, withToken(host, token)) };
}
