import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readBounded } from "../../../core/files.ts";
import type { Host } from "../../../core/host.ts";
import { GiB, MiB } from "../../../core/limits.ts";
import { fail } from "../../../core/problems.ts";
import { findOnPath } from "../../../core/programs.ts";
import { problem } from "../../codes.ts";

export const INSTALL_HINT =
  "Install it with `pipx install miniwdl` or from conda-forge, or set BENCHLOCK_MINIWDL to its `miniwdl` program.";

/** Address space, which threads and allocators reserve far beyond what they use. */
export const BRIDGE_ADDRESS_SPACE = 4 * GiB;

export function bridgeFolder(host: Pick<Host, "installRoot">): string {
  return join(host.installRoot, "runtime", "bridge");
}

/** The Python that the `miniwdl` program would start. The program itself never runs. */
export function findInterpreter(env: Host["env"]): string {
  const onPath = (name: string) => findOnPath(name, env);
  const program = env.BENCHLOCK_MINIWDL || onPath("miniwdl");
  if (!program || !existsSync(program)) {
    const message = program ? "BENCHLOCK_MINIWDL names no file." : "There is no `miniwdl` on PATH.";
    fail(problem("miniwdl_missing", message, { file: program, hint: INSTALL_HINT }));
  }
  const named = interpreterNamedBy(readBounded(program, MiB).toString());
  // A version manager's shim names no Python, and has one beside it.
  const candidates = [
    named && (named === basename(named) ? onPath(named) : named),
    join(dirname(realpathSync(program)), "python3"),
  ];
  return (
    candidates.find((path) => path && existsSync(path)) ??
    fail(problem("miniwdl_missing", "The Python of this miniwdl is gone.", { file: program, hint: INSTALL_HINT }))
  );
}

/** Installers write a plain `#!` line, or a line of shell where the path is long or has a space. */
export function interpreterNamedBy(script: string): string | undefined {
  const forms = [
    /^#!\s*\S*\/env\s+(?:-S\s+)?(python[\d.]*)\s/,
    /^#!\s*"?(\/[^"\n]*\/python[\d.]*)["\s]/,
    /^#!\/bin\/sh\n'''exec' ["']?(\/[^"'\n]*\/python[\d.]*)["' ]/,
  ];
  return forms.map((form) => form.exec(script)?.[1]).find(Boolean);
}
