import { formatPath } from "../../core/json.ts";
import { failIfAny } from "../../core/problems.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { type ToolCommand, type ToolUse, toolsOf } from "../plan/commands.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { Run } from "../run/run.ts";
import { hiddenPaths, type Search } from "./hidden.ts";
import { runtimeOf } from "./runtime.ts";
import type { Toolbox } from "./toolbox.ts";
import { readVersions, versionMismatches } from "./versions.ts";

/** All that must hold of the tools before any analysis starts: what they are not to see, the probes, and their versions. */
export async function checkTools(
  run: Run,
  pinned: PinnedInputs,
  commands: readonly ToolCommand[],
  { secrets = [], ...search }: Search = {},
): Promise<Toolbox> {
  const { sandbox, evidence } = run;
  if (!sandbox) return { pinned, hidden: [] };
  const hidden = await hiddenPaths(run, sandbox, commands, {
    ...search,
    secrets: [evidence.root, ...secrets],
    hostTasks: run.workflows.some(({ images }) => images.host),
  });
  await sandbox.proof();
  const tools = { pinned, sandbox, hidden };
  await checkVersions(run, tools, toolsOf(commands));
  if (run.workflows.length === 0) return tools;
  const { prepareWorkflows } = await import("../workflows/run.ts");
  return { ...tools, runWorkflow: prepareWorkflows(run, pinned, sandbox, hidden) };
}

async function checkVersions(run: Run, tools: Toolbox, uses: readonly ToolUse[]): Promise<void> {
  const { evidence } = run;
  const logs: string[] = [];
  const place = (log: string) => {
    logs.push(log);
    return evidence.place(log);
  };
  const versions = await readVersions(run, tools, uses, place).finally(() => evidence.adopt(logs, run.disclosure));
  for (const { use, text: version, log } of versions) {
    const { image, executableSha256: executable_sha256 } = runtimeOf(run, tools.pinned, use);
    const slot = [use.tool.image, use.tool.executable].find(isSlot)?.slot;
    run.journal.tools.push({ at: formatPath(use.at), image, executable_sha256, slot, version, log });
  }
  failIfAny(versions.flatMap((version) => versionMismatches(run.plan, version)));
}
