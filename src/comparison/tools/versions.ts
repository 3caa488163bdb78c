import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { digestOf } from "../../core/digest.ts";
import { formatPath } from "../../core/json.ts";
import { KiB } from "../../core/limits.ts";
import { Failure, fail, gather, markPublic, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { ToolUse } from "../plan/commands.ts";
import type { PlanDocument } from "../plan/read.ts";
import { LAYOUT } from "../run/layout.ts";
import type { Workspace } from "../run/run.ts";
import { runtimeOf } from "./runtime.ts";
import { Stage } from "./stage.ts";
import type { Toolbox } from "./toolbox.ts";

const VERSION_LIMITS = { wall_seconds: 120, log_bytes: 64 * KiB, output_bytes: 64 * KiB };

export interface Version {
  use: ToolUse;
  /** Standard output or, when that is empty, standard error, trimmed. Launchers put changing chatter on the latter. */
  text: string;
  log: string;
}

/** Asks each distinct tool for its version, in the sandbox and with no input. `logFile` says where a log goes. */
export function readVersions(
  workspace: Workspace,
  tools: Toolbox,
  uses: readonly ToolUse[],
  logFile: (log: string) => string,
): Promise<Version[]> {
  const limit = pLimit(workspace.host.pool.size);
  const started = new Map<string, Promise<Omit<Version, "use">>>();
  return gather(
    uses.map(async (use) => {
      const key = digestOf([{ ...use.tool, expected_version: undefined }, use.env ?? {}]);
      const log = `${LAYOUT.versionLogs}/${started.size + 1}.log`;
      const version =
        started.get(key) ?? limit(async () => ({ text: await readVersion(workspace, tools, use, logFile(log)), log }));
      started.set(key, version);
      return { use, ...(await version) };
    }),
  );
}

async function readVersion(workspace: Workspace, tools: Toolbox, use: ToolUse, logFile: string): Promise<string> {
  const { tool, env, limits, at } = use;
  const wall_seconds = Math.min(VERSION_LIMITS.wall_seconds, limits?.wall_seconds ?? Infinity);
  const stage = new Stage(workspace, tools, { env, limits: { ...limits, ...VERSION_LIMITS, wall_seconds } });
  const stdoutFile = join(stage.root, "stdout");
  const label = `The version command of ${formatPath(at)}`;
  const result = await stage.run({
    label,
    runtime: runtimeOf(workspace, tools.pinned, use),
    argv: tool.version_argv,
    logFile,
    stdoutFile,
  });
  const [stdout, stderr] = [readFileSync(stdoutFile, "utf8"), readFileSync(logFile, "utf8")];
  appendFileSync(logFile, stdout);
  const place = workspace.plan.locate([...at, "version_argv"]);
  // The command saw no input, so what it printed is no patient's data.
  if (result.problem) throw new Failure(markPublic([{ ...result.problem, ...place }]));
  // With no sandbox, a tool that prints its own path would print a temporary one.
  const text = (stdout.trim() || stderr.trim()).replaceAll(stage.root, "/benchlock");
  stage.remove();
  const hint = "Give it the arguments that make the tool print its version.";
  return text || fail(problem("version_mismatch", `${label} printed nothing.`, { ...place, hint }));
}

export function versionMismatches(plan: PlanDocument, { use: { tool, at }, text }: Version): Problem[] {
  if (tool.expected_version === undefined || tool.expected_version.trim() === text) return [];
  const message = `${formatPath(at)} printed the version ${quote(text, 400)}, and the plan expects ${quote(tool.expected_version, 400)}.`;
  const hint = "The whole output must match. If this is the right tool, run `benchlock pin --update PLAN`.";
  return [problem("version_mismatch", message, { ...plan.locate([...at, "expected_version"]), hint })];
}
