import type { Place, Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import { overLimit } from "../source/bridge/channel.ts";
import type { Finding } from "../source/loading.ts";

/** Why miniwdl gave up a run in which no task failed. Its own words may quote data, so they are the excerpt. */
export function evaluationProblem({ kind, message }: Finding, place: Place): Problem {
  if (kind === "MemoryError") {
    return { ...(overLimit("miniwdl ran out of the memory that it is allowed.").problems[0] as Problem), ...place };
  }
  const outside = /outside its working directory: (.*)/s.exec(message)?.[1];
  const foreign =
    /(?:not expressly supplied.*\):|non-input or non-existent path|requires a local WDL source file:) (.*)/s.exec(
      message,
    )?.[1];
  if (kind === "FileIsUrl" || foreign !== undefined || /^\/|(^|\/)\.\.\//.test(outside ?? "")) {
    return problem("wdl_host_file", "The WDL names a file that is neither an input nor a task's own output.", {
      ...place,
      excerpt: foreign ?? outside ?? message,
      hint: "Pass the file as an input. A workflow cannot read the host or download anything.",
    });
  }
  if (outside !== undefined || message.includes("unusable symlink")) {
    return problem("output_escapes", "An output is a link that leads out of its task's folder.", {
      ...place,
      excerpt: outside ?? message,
      hint: "Have the task copy the file into its working folder.",
    });
  }
  const missing = /path not found in task output (\w+)/.exec(message)?.[1];
  if (missing) {
    const hint = "Check the output's path against what the command writes.";
    return problem("task_output_missing", `The task wrote no file for its output ${missing}.`, { ...place, hint });
  }
  return problem("wdl_evaluation", `An expression failed with ${kind}.`, { ...place, excerpt: message });
}
