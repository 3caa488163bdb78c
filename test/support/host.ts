import { randomUUID } from "node:crypto";
import { Pool } from "../../src/core/pool.ts";
import { Failure } from "../../src/core/problems.ts";
import { runGit } from "../../src/frontends/programs.ts";
import { ROOT } from "./files.ts";

/** A quiet host whose tasks run on the test's own thread. */
export function testHost({ signal = new AbortController().signal, ...overrides } = {}) {
  return {
    env: process.env,
    owner: "tests",
    token: randomUUID(),
    ci: false,
    installRoot: ROOT,
    entry: `${ROOT}/build/frontends/main.cjs`,
    signal,
    pool: new Pool(2, signal),
    progress: () => ({ advance() {}, done() {} }),
    toolOutput() {},
    git: runGit,
    ...overrides,
  };
}

/** The problems that `work` fails with; none when it succeeds. */
export async function problemsFrom(work) {
  try {
    await work();
    return [];
  } catch (error) {
    if (error instanceof Failure) return error.problems;
    throw error;
  }
}

export const codesFrom = async (work) => (await problemsFrom(work)).map(({ code }) => code);
