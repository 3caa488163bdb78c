import type { Pool } from "./pool.ts";

export interface Meter {
  advance(bytes: number): void;
  done(): void;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

/** Everything that a command may know of the process that runs it. Only frontends make one. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>;
  /** Whose runs and drafts these are: the repository in CI, the user elsewhere. */
  owner: string;
  /** Random for each invocation. Labels whatever the invocation starts, so that clean-up finds only its own. */
  token: string;
  ci: boolean;
  /** A CI job that runs what a pull request proposes. */
  pullRequest?: boolean;
  /** The folder that holds benchlock's own `bundles/`, `fixtures/` and `runtime/`. */
  installRoot: string;
  /** The file that starts this copy of benchlock in another process. */
  entry: string;
  signal: AbortSignal;
  pool: Pool;
  /** Shows that something is under way: a bar when the total is known, else its `status` and the time taken. */
  progress(label: string, totalBytes?: number, status?: () => string): Meter;
  /** Relays a tool's output. Call it only for public data. */
  toolOutput(text: string): void;
  /** Set for an agent's call, which comes through a server that outlives it. */
  agent?: { mayRead(path: string): boolean };
  /** Serves an agent on standard input and output until it leaves. Only the CLI can. */
  serveAgent?(options: Readonly<Record<string, unknown>>): Promise<void>;
  git(args: string[], options?: { cwd?: string; input?: Buffer; env?: Record<string, string> }): Promise<GitResult>;
}

/** Runs `work` under a progress meter that ends with it. */
export async function withProgress<Result>(
  host: Pick<Host, "progress">,
  label: string,
  totalBytes: number | undefined,
  work: (advance: (bytes: number) => void) => Promise<Result>,
): Promise<Result> {
  const meter = host.progress(label, totalBytes);
  try {
    return await work(meter.advance);
  } finally {
    meter.done();
  }
}

/** To an agent, a file that is not shared with it looks like none. Ask of every path that a document names. */
export function mayRead({ agent }: Pick<Host, "agent">, path: string): boolean {
  return agent?.mayRead(path) ?? true;
}
