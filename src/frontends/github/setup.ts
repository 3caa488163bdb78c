import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as core from "@actions/core";
import { which } from "@actions/io";
import type { Host } from "../../core/host.ts";
import { failIfAny, markPublic } from "../../core/problems.ts";
import { shellLine } from "../../core/text.ts";
import { problem } from "../../wdl/codes.ts";
import { runProgram } from "../programs.ts";
import type { Job } from "./define.ts";

export const DEFAULT_MINIWDL = "1.15.0";

/**
 * Puts the CLI on the job's PATH, and miniwdl too unless the runner has the one that is wanted. Nothing else goes
 * there, since the job's own Python and Node must stay as they are.
 */
export async function setUp(job: Job, miniwdl: string): Promise<void> {
  const home = job.tempPath("setup");
  const bin = join(home, "bin");
  mkdirSync(bin, { recursive: true });
  // A self-hosted runner may have no Node but the one that runs its actions.
  const cli = shellLine([process.execPath, join(job.host.installRoot, "bin", "benchlock.js")]);
  writeFileSync(join(bin, "benchlock"), `#!/bin/sh\nexec ${cli} "$@"\n`, { mode: 0o755 });
  if (await needsMiniwdl(job.host, miniwdl)) {
    const program = await installMiniwdl(join(home, "miniwdl"), miniwdl === "auto" ? DEFAULT_MINIWDL : miniwdl);
    symlinkSync(program, join(bin, "miniwdl"));
    core.exportVariable("BENCHLOCK_MINIWDL", join(bin, "miniwdl"));
  }
  core.addPath(bin);
}

async function needsMiniwdl({ env }: Host, wanted: string): Promise<boolean> {
  if (wanted === "none") return false;
  const present = await which(env.BENCHLOCK_MINIWDL || "miniwdl");
  if (!present || wanted === "auto") return !present;
  return String((await runProgram(present, ["--version"])).stdout).split("\n")[0] !== `miniwdl v${wanted}`;
}

async function installMiniwdl(folder: string, version: string): Promise<string> {
  const python = async (program: string, ...args: string[]) => {
    // Isolated mode, so that a folder of the checkout named `venv` or `pip` is not run in their place.
    const { exitCode, stderr } = await runProgram(program, ["-I", "-m", ...args]).catch((error: Error) => ({
      exitCode: 1,
      stderr: error.message,
    }));
    if (exitCode === 0) return;
    const details = {
      excerpt: stderr.slice(-1000),
      hint: "The runner needs python3, its venv module and a package index.",
    };
    failIfAny(markPublic([problem("miniwdl_missing", `miniwdl ${version} could not be installed.`, details)]));
  };
  await python("python3", "venv", folder);
  await python(join(folder, "bin", "python"), "pip", "install", "--disable-pip-version-check", `miniwdl==${version}`);
  return join(folder, "bin", "miniwdl");
}
