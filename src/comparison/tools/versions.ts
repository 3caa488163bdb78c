import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { digestOf } from "../../core/digest.ts";
import { formatPath } from "../../core/json.ts";
import { KiB } from "../../core/limits.ts";
import { Failure, fail, failIfAny, gather, markPublic } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import { type JobTool, toolsOf } from "../plan/commands.ts";
import { isSlot } from "../plan/tool-schema.ts";
import { LAYOUT } from "../run/layout.ts";
import type { Run, Workbench } from "../run/run.ts";
import { runtimeOf } from "./runtime.ts";
import { Stage } from "./stage.ts";

const VERSION_LIMITS = { wall_seconds: 120, log_bytes: 64 * KiB, output_bytes: 64 * KiB };

export interface Version {
  /** Standard output or, when that is empty, standard error, trimmed. Launchers put changing chatter on the latter. */
  text: string;
  log: string;
}

/**
 * Asks each distinct tool for its version, in the sandbox and with no input. `logFile` says where a log goes, and
 * `onVersion` hears of each use of the tool.
 */
export async function readVersions(
  bench: Workbench,
  tools: readonly JobTool[],
  logFile: (log: string) => string,
  onVersion: (use: JobTool, version: Version) => void,
): Promise<void> {
  const limit = pLimit(bench.host.pool.size);
  const started = new Map<string, Promise<Version>>();
  await gather(
    tools.map(async (use) => {
      const key = digestOf([{ ...use.tool, expected_version: undefined }, use.job.command.env ?? {}]);
      const log = `${LAYOUT.versionLogs}/${started.size + 1}.log`;
      const version =
        started.get(key) ?? limit(async () => ({ text: await readVersion(bench, use, logFile(log)), log }));
      started.set(key, version);
      onVersion(use, await version);
    }),
  );
}

async function readVersion(bench: Workbench, { tool, job, at }: JobTool, logFile: string): Promise<string> {
  const wall_seconds = Math.min(VERSION_LIMITS.wall_seconds, job.command.limits?.wall_seconds ?? Infinity);
  const stage = new Stage(bench, {
    ...job,
    command: { ...job.command, limits: { ...job.command.limits, ...VERSION_LIMITS, wall_seconds } },
  });
  const stdoutFile = join(stage.root, "stdout");
  const label = `The version command of ${formatPath(at)}`;
  const result = await stage.run({
    label,
    runtime: runtimeOf(bench, tool),
    argv: tool.version_argv,
    logFile,
    stdoutFile,
  });
  const [stdout, stderr] = [stdoutFile, logFile].map((file) => readFileSync(file, "utf8")) as [string, string];
  appendFileSync(logFile, stdout);
  const place = bench.plan.locate([...at, "version_argv"]);
  // The command saw no input, so what it printed is no patient's data.
  if (result.problem) throw new Failure(markPublic([{ ...result.problem, ...place }]));
  // With no sandbox, a tool that prints its own path would print a temporary one.
  const text = (stdout.trim() || stderr.trim()).replaceAll(stage.root, "/benchlock");
  stage.remove();
  const hint = "Give it the arguments that make the tool print its version.";
  return text || fail(problem("version_mismatch", `${label} printed nothing.`, { ...place, hint }));
}

export function versionMismatches({ plan }: Workbench, { tool, at }: JobTool, text: string) {
  if (tool.expected_version === undefined || tool.expected_version.trim() === text) return [];
  const message = `${formatPath(at)} printed the version ${quote(text, 400)}, and the plan expects ${quote(tool.expected_version, 400)}.`;
  const hint = "The whole output must match. If this is the right tool, run `benchlock pin --update`.";
  return [problem("version_mismatch", message, { ...plan.locate([...at, "expected_version"]), hint })];
}

/** Every tool prints the expected version, before any analysis starts. */
export async function checkVersions(run: Run): Promise<void> {
  const tools = run.scope.jobs.flatMap(toolsOf);
  const versions = new Map<JobTool, Version>();
  const logs: string[] = [];
  const logFile = (log: string) => {
    logs.push(log);
    return run.evidence.place(log);
  };
  try {
    await readVersions(run, tools, logFile, (use, version) => versions.set(use, version));
  } finally {
    await run.evidence.adopt(
      logs.filter((log) => existsSync(join(run.evidence.root, log))),
      run.disclosure,
    );
  }
  const found = tools.map((use) => ({ use, ...(versions.get(use) as Version) }));
  for (const { use, text, log } of found) {
    const { image, executableSha256 } = runtimeOf(run, use.tool);
    const slot = [use.tool.image, use.tool.executable].find(isSlot)?.slot;
    run.journal.tools.push({
      at: formatPath(use.at),
      image,
      executable_sha256: executableSha256,
      slot,
      version: text,
      log,
    });
  }
  failIfAny(found.flatMap(({ use, text }) => versionMismatches(run, use, text)));
}
