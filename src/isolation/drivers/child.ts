import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { errorCode } from "../../core/errors.ts";
import { fail } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { FIXED_ENVIRONMENT } from "../defaults.ts";
import type { Exit, Launch, Running } from "../driver.ts";
import { kill } from "../processes.ts";

export interface Child extends Omit<Running, "pid"> {
  pid: number | undefined;
  /** What the child writes to descriptor 3. */
  report?: Readable;
}

interface Command {
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  report?: boolean;
}

/** Starts a command as the leader of a new session. When it exits, the rest of its process group is killed. */
export async function startChild({ argv, env, cwd, report }: Command, launch: Launch): Promise<Child> {
  const [out, err] = await pipes(launch.folder);
  const [program = "", ...args] = argv;
  const stdio: StdioOptions = [launch.stdin ? "pipe" : "ignore", out.writer, err.writer, report ? "pipe" : "ignore"];
  let child: ChildProcess;
  try {
    // Not execa: every job on a cluster starts a Node of its own, and would spend longer on loading it than on its sandbox.
    child = spawn(program, args, { cwd, env, detached: true, stdio });
  } catch (error) {
    for (const { reader } of [out, err]) reader.destroy();
    const hint = errorCode(error) === "E2BIG" ? "An argument or a variable is too long. Put it in a file." : undefined;
    fail(problem("program_not_started", `The system refused to start a step (${errorCode(error)}).`, { hint }));
  } finally {
    for (const { writer } of [out, err]) fs.closeSync(writer);
  }
  const { pid } = child;
  let ended = false;
  const killGroup = () => pid !== undefined && !ended && kill(-pid);
  const exited = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => {
      killGroup();
      ended = true;
      resolve({ code: code ?? 128 + constants.signals[signal as NodeJS.Signals] });
    });
    child.once("error", (error) => resolve({ code: 127, notStarted: `The system said ${errorCode(error)}.` }));
  });
  return {
    pid,
    exited,
    kill: killGroup,
    stdin: child.stdin ?? undefined,
    stdout: out.reader,
    stderr: err.reader,
    report: (child.stdio[3] as Readable | null) ?? undefined,
  };
}

const MOST_SPARE_PIPES = 64;
/** The unused pipes in a sandbox's folder. */
let spare = { folder: "", paths: [] as string[], made: 0 };

/** Starting `mkfifo` costs as much as starting a sandbox, so the more steps there have been, the more it makes at once. */
async function newPipes(folder: string): Promise<string[]> {
  if (spare.folder !== folder) spare = { folder, paths: [], made: 0 };
  const pool = spare;
  if (pool.paths.length === 0) {
    const paths = Array.from({ length: 2 + Math.min(pool.made, MOST_SPARE_PIPES) }, () => join(folder, randomUUID()));
    const options = { env: FIXED_ENVIRONMENT, stdio: "ignore", detached: true } as const;
    const [status] = await once(spawn("mkfifo", ["-m", "666", ...paths], options), "exit");
    if (status !== 0) throw new Error("mkfifo could not make a step's pipes in the sandbox's folder.");
    pool.made += paths.length;
    pool.paths.push(...paths);
  }
  return pool.paths.splice(0, 2);
}

/** Node's own pipes are sockets, through which a tool cannot open `/dev/stdout`. Named pipes are real ones. */
async function pipes(folder: string) {
  const [out = "", err = ""] = await newPipes(folder);
  const open = (path: string) => ({
    reader: new Socket({ fd: fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK), writable: false }),
    writer: fs.openSync(path, fs.constants.O_WRONLY),
  });
  return [open(out), open(err)] as const;
}
