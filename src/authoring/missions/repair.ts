import { execa } from "execa";
import * as z from "zod";
import { parseDocument } from "../../core/document.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { MAX_RECORD_BYTES } from "../../core/limits.ts";
import { Failure, fail, type Problem, publish } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { kill } from "../../isolation/processes.ts";
import { problem } from "../codes.ts";
import { type Change, entriesOf } from "../drafts/content.ts";
import { type Draft, exactRevision } from "../drafts/drafts.ts";
import { missionReport } from "./report.ts";
import type { Mission } from "./state.ts";

const KEPT_STDERR = 2000;
/** The runner's own token, and an action's inputs. */
const WITHHELD_VARIABLES = /^(?:ACTIONS_|INPUT_)/;

const replySchema = z.strictObject({
  files: z.record(z.string(), z.string()),
  remove: z.array(z.string()).optional(),
});

/** What a repair command reads on its standard input. */
export function repairRequest(mission: Mission, draft: Draft, diagnostics: readonly Problem[]): object {
  return {
    schema: "benchlock.repair-request.v1",
    mission_id: mission.mission_id,
    objective: mission.plan.objective,
    ...exactRevision(draft),
    entrypoint: draft.content.entrypoint,
    files: Object.fromEntries(entriesOf(draft.content)),
    diagnostics: diagnostics.map((it) => publish(it, { ci: true })),
    remaining: missionReport(mission).remaining,
  };
}

/** Runs the user's command, with no shell and no sandbox. It and its process group end when `signal` aborts. */
export async function askForRepair(
  { env, signal }: Pick<Host, "env" | "signal">,
  [program = "", ...args]: readonly string[],
  request: object,
): Promise<Change> {
  const child = execa(program, args, {
    input: `${JSON.stringify(request)}\n`,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD_VARIABLES.test(name))),
    extendEnv: false,
    detached: true,
    maxBuffer: MAX_RECORD_BYTES,
    reject: false,
  });
  const end = () => child.pid !== undefined && kill(-child.pid);
  signal.addEventListener("abort", end);
  child.once("exit", () => {
    signal.removeEventListener("abort", end);
    end();
  });
  const result = await child;
  signal.throwIfAborted();
  const excerpt = result.stderr?.slice(-KEPT_STDERR) || undefined;
  if (child.pid === undefined) {
    const hint = "No shell reads the command: give the program and each argument as a word of its own.";
    fail(
      problem("mission_repair_failed", `The repair command ${quote(program)} did not start (${result.code}).`, {
        hint,
      }),
    );
  }
  if (result.failed) {
    const how = result.isMaxBuffer
      ? "printed too much"
      : `ended with ${result.signal ?? `exit code ${result.exitCode}`}`;
    fail(problem("mission_repair_failed", `The repair command ${how}.`, { excerpt }));
  }
  return parseReply(result.stdout, excerpt);
}

function parseReply(stdout: string, excerpt?: string): Change {
  try {
    return parseDocument(stdout.replace(/^\ufeff/, ""), "standard output", replySchema).value;
  } catch (error) {
    const hint = 'It must print only {"files": {"PATH": "the whole new text"}}, and send all else to standard error.';
    throw new Failure(
      problemsOf(error).map(({ message, file, line, column }) =>
        problem("mission_repair_failed", `The repair command's answer cannot be used. ${message}`, {
          file,
          line,
          column,
          hint,
          excerpt,
        }),
      ),
    );
  }
}
