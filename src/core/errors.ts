import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { problem } from "./codes.ts";
import { Failure, type Problem } from "./problems.ts";

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error ? (error as NodeJS.ErrnoException).code : undefined;
}

const WRITE_HINT = "For output, name a place that you may write to.";

function existingPart(path: string | undefined): string | undefined {
  return path === undefined || existsSync(path) || dirname(path) === path ? path : existingPart(dirname(path));
}

/** A path that could not be made has no owner or mode to check. The folder that refused it has. */
function deniedProblem(path: string | undefined): Problem {
  const file = existingPart(path);
  if (file === path)
    return problem("file_unreadable", "Permission denied.", { file, hint: "Check its owner and mode." });
  const hint = `${WRITE_HINT} Otherwise, check this folder's owner and mode.`;
  return problem("file_unreadable", "You may not write to this folder, or may not look into it.", { file, hint });
}

/** Turns anything thrown into problems, so that no user sees a stack trace. */
export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof Failure) return error.problems;
  if (error instanceof Error && error.name === "AbortError") return [problem("cancelled", "Cancelled.")];
  const file = error instanceof Error ? (error as NodeJS.ErrnoException).path : undefined;
  switch (errorCode(error)) {
    case "ENOENT":
      return [problem("file_missing", "There is no such file or folder.", { file })];
    case "ENOTDIR":
      return [
        problem("file_missing", "This is a file, and the path needs a folder here.", { file: existingPart(file) }),
      ];
    case "EACCES":
    case "EPERM":
      return [deniedProblem(file)];
    case "EROFS":
      return [
        problem("file_unreadable", "This is on a read-only disk.", { file: existingPart(file), hint: WRITE_HINT }),
      ];
    case "EISDIR":
      return [problem("file_not_regular", "This is a folder, not a file.", { file })];
    case "ELOOP":
      return [problem("file_not_regular", "This is a symbolic link that cannot be followed here.", { file })];
    case "ENOSPC":
    case "EDQUOT":
      return [problem("disk_full", "The disk is full.", { file, hint: "Free some space, or write to another disk." })];
    case "EFBIG":
      return [
        problem("disk_full", "A file would be larger than this disk, or `ulimit -f`, allows.", {
          file,
          hint: "Raise the limit, or write to another disk.",
        }),
      ];
    default: {
      const cause = /^E\w+: ([^,]+),/.exec(String((error as Error)?.message))?.[1] ?? errorCode(error);
      // Node's message holds the host path, which has no place in a manifest.
      if (file) return [problem("file_unreadable", `The system refused this path (${cause}).`, { file })];
      return [
        problem("internal_error", `Unexpected error: ${error instanceof Error ? error.message : String(error)}`, {
          hint: "Run again with BENCHLOCK_DEBUG=1 for the stack trace, and report it.",
        }),
      ];
    }
  }
}
