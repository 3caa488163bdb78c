import { basename, dirname } from "node:path";
import type { Host } from "../../core/host.ts";
import type { Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";

/** Moving a file away does not take it out of the clones of a repository that has committed it. */
export async function historyWarnings(host: Host, paths: readonly string[]): Promise<Problem[]> {
  const hint = "Everyone who can read the repository can read it. Keep the plan in a repository that never held it.";
  const found = paths.map(async (file) => {
    const args = ["--literal-pathspecs", "log", "--all", "-1", "--format=%H", "--", basename(file)];
    const log = await host.git(args, { cwd: dirname(file) }).catch(() => undefined);
    return log?.stdout.length ? [problem("truth_in_history", "This file is in git's history.", { file, hint })] : [];
  });
  return (await Promise.all(found)).flat();
}
