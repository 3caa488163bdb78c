import { statSync } from "node:fs";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { fail, gather } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { namesBundle } from "../bundles/resolve.ts";
import { problem } from "../codes.ts";
import type { Settings } from "../settings.ts";
import type { RunnerIdentity } from "./bridge/identity.ts";
import { type Miniwdl, withMiniwdl } from "./bridge/miniwdl.ts";
import { type Checked, checkSource } from "./check.ts";
import { findFiles } from "./find-files.ts";
import { resolveSource } from "./source.ts";

export type CheckedSource = { source: string } & Pick<Checked, "problems" | "lint"> & Partial<Pick<Checked, "digest">>;

/** Starting Python and building its grammar costs about as much as checking this many files. */
const SOURCES_PER_PROCESS = 16;

/** Checks files, bundles and whole folders. A source that cannot even be read fails alone. */
export async function checkMany(
  host: Host,
  settings: Settings,
  named: readonly string[],
): Promise<{ runner: RunnerIdentity; checked: CheckedSource[] }> {
  const sources = [...new Set(named.flatMap(expand))];
  const waiting = sources.entries();
  const checked: CheckedSource[] = [];
  let done = 0;
  async function drain(miniwdl: Miniwdl): Promise<void> {
    for (const [index, source] of waiting) {
      checked[index] = await checkOne(host, settings, miniwdl, source);
      done += 1;
    }
  }
  const processes = Math.min(host.pool.size, Math.floor(sources.length / SOURCES_PER_PROCESS));
  const meter = host.progress("Checking WDL", undefined, () => `${done} of ${plural(sources.length, "source")}`);
  const runner = await withMiniwdl(host, async (first) => {
    const others = Array.from({ length: processes - 1 }, () => withMiniwdl(host, drain, { locate: false }));
    const [{ identity }] = await gather([first.runner(), drain(first), ...others]);
    return identity;
  }).finally(meter.done);
  return { runner, checked };
}

async function checkOne(host: Host, settings: Settings, miniwdl: Miniwdl, source: string): Promise<CheckedSource> {
  try {
    const { problems, lint, digest } = await checkSource(miniwdl, resolveSource(host, settings, source));
    return { source, problems, lint, digest };
  } catch (error) {
    host.signal.throwIfAborted();
    return { source, problems: problemsOf(error).map((it) => ({ file: source, ...it })), lint: [] };
  }
}

function expand(source: string): string[] {
  if (namesBundle(source) || !statSync(source, { throwIfNoEntry: false })?.isDirectory()) return [source];
  const found = findFiles(source, (name) => name.endsWith(".wdl"));
  return found.length > 0 ? found : fail(problem("wdl_none_found", "The folder holds no .wdl file.", { file: source }));
}
