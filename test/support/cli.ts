import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "./files.ts";

/** CI tests the committed bundle; elsewhere the tests run the source as it is now. */
export const CLI = join(ROOT, process.env.BENCHLOCK_TEST_BUNDLE ? "bin/benchlock.js" : "test/support/compiled-cli.js");

/** Starts the CLI as on a laptop, wherever the tests run. */
export function start(args, { env, ...options } = {}) {
  const laptop = {
    CI: undefined,
    GITHUB_ACTIONS: undefined,
    GITHUB_REPOSITORY: undefined,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  return execa(process.execPath, [CLI, ...args], { reject: false, env: { ...laptop, ...env }, ...options });
}

/** Runs the CLI with `--json`. `codes` lists the problems' codes. */
export async function benchlock(args, options = {}) {
  const { exitCode, stdout, stderr } = await start([...args, "--json"], options);
  if (!stdout) throw new Error(`benchlock printed nothing, and exited with ${exitCode}:\n${stderr}`);
  const json = JSON.parse(stdout);
  return { exitCode, stdout, stderr, json, codes: (json.problems ?? []).map(({ code }) => code) };
}

/** Runs a set-up command, which must succeed, and returns its JSON. */
export async function succeed(args, options = {}) {
  const { exitCode, json } = await benchlock(args, options);
  if (exitCode !== 0) throw new Error(`benchlock ${args.join(" ")} failed:\n${JSON.stringify(json.problems, null, 2)}`);
  return json;
}
