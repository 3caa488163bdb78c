import { join } from "node:path";
import { Duplex } from "node:stream";
import { execa } from "execa";
import type { Host } from "../../../core/host.ts";
import { KiB } from "../../../core/limits.ts";
import { Failure } from "../../../core/problems.ts";
import { problem } from "../../codes.ts";
import { type Answers, Channel, overLimit } from "./channel.ts";
import { hashInstallation, type Located, type Runner, requireSupported } from "./installation.ts";
import { BRIDGE_ADDRESS_SPACE, bridgeFolder, findInterpreter } from "./interpreter.ts";

/** The largest public workflows load in a few seconds. */
const REQUEST_SECONDS = 120;

/** One Python process that parses and type-checks any number of documents. It runs no task, and opens no WDL file. */
export interface Miniwdl {
  request<Result>(operation: string, args: object, answers?: Answers): Promise<Result>;
  /** Hashes the installation, once. Ask for it after sending a request, and the two overlap. */
  runner(): Promise<Runner>;
}

/** Starts miniwdl for the length of `work`. A process that only shares the load leaves `locate` to the first. */
export async function withMiniwdl<Result>(
  host: Host,
  work: (miniwdl: Miniwdl) => Promise<Result>,
  { locate = true } = {},
): Promise<Result> {
  const { channel, stop } = start(host);
  const find = () => channel.request<Located>("installation.locate");
  try {
    const located = locate ? await find() : undefined;
    if (located) requireSupported(located);
    let runner: Promise<Runner> | undefined;
    let turn: Promise<unknown> = Promise.resolve();
    return await work({
      request<Answer>(operation: string, args: object, answers?: Answers) {
        const result = turn.then(() => timed(channel, channel.request<Answer>(operation, args, answers)));
        turn = result.catch(() => {});
        return result;
      },
      runner() {
        runner ??= new Promise(setImmediate).then(async () =>
          hashInstallation(located ?? (await find()), bridgeFolder(host)),
        );
        return runner;
      },
    });
  } finally {
    await stop();
  }
}

function start(host: Host): { channel: Channel; stop(): Promise<unknown> } {
  const argv = ["-B", "-E", join(bridgeFolder(host), "main.py"), String(BRIDGE_ADDRESS_SPACE)];
  const child = execa(findInterpreter(host.env), argv, {
    // A version manager's shim needs these, and a user's own installation lies under the home folder.
    env: { PATH: host.env.PATH, HOME: host.env.HOME, PYENV_VERSION: host.env.PYENV_VERSION },
    extendEnv: false,
    buffer: { stdout: false },
    maxBuffer: { stderr: 64 * KiB },
    cancelSignal: host.signal,
    reject: false,
  });
  const channel = new Channel(Duplex.from({ readable: child.stdout, writable: child.stdin }));
  const ended = child.then(({ stderr }) => {
    const crash = problem("miniwdl_crashed", "miniwdl's Python ended unexpectedly.", { excerpt: stderr.slice(-2000) });
    channel.break(host.signal.aborted ? host.signal.reason : new Failure([crash]));
  });
  return {
    channel,
    stop() {
      child.kill("SIGKILL");
      return ended;
    },
  };
}

function timed<Result>(channel: Channel, request: Promise<Result>): Promise<Result> {
  const late = () => channel.break(overLimit(`miniwdl took more than ${REQUEST_SECONDS} s over one document.`));
  const timer = setTimeout(late, REQUEST_SECONDS * 1000);
  return request.finally(() => clearTimeout(timer));
}
