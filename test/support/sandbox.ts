import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSandbox } from "../../src/execution/sandbox.ts";
import { DEFAULT_LIMITS } from "../../src/isolation/defaults.ts";
import { readText, tempFolder } from "./files.ts";
import { testHost } from "./host.ts";

export const requestFor = (isolation, workFolder, more = {}) => ({
  isolation,
  profile: "standard",
  workFolder,
  planDigest: "sha256:test",
  images: [],
  ...more,
});

/** A step that runs a bash script, or an argv, in a writable folder `out`. */
export function stepIn(folder, script, { limits, area, ...more } = {}) {
  const root = mkdtempSync(join(folder, "step-"));
  for (const name of ["out", "stage"]) mkdirSync(join(root, name));
  return {
    label: "The step",
    argv: typeof script === "string" ? ["/bin/bash", "-c", script] : script,
    env: {},
    cwd: "out",
    stage: join(root, "stage"),
    readOnly: [],
    writable: [{ source: join(root, "out"), target: "out", maxBytes: 2 ** 26, backing: "disk", ...area }],
    hidden: [],
    limits: { ...DEFAULT_LIMITS, wall_seconds: 60, ...limits },
    logFile: join(root, "log"),
    ...more,
  };
}

/** Runs such a step, and adds its log, its problem's code and its folder to the result. */
export async function runIn(sandbox, folder, script, options) {
  const step = stepIn(folder, script, options);
  const result = await sandbox.run(step);
  return { ...result, code: result.problem?.code, log: readText(step.logFile), out: step.writable[0].source };
}

/** A sandbox that is closed when the test ends. */
export async function testSandbox(isolation, { host = testHost(), ...request } = {}) {
  const folder = tempFolder();
  const sandbox = await openSandbox(host, requestFor(isolation, folder, request));
  onTestFinished(() => sandbox.close());
  return { sandbox, folder, run: (script, options) => runIn(sandbox, folder, script, options) };
}
