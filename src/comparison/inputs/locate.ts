import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { errorCode } from "../../core/errors.ts";
import type { Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { PlanFile } from "../plan/files.ts";
import type { PlanDocument } from "../plan/read.ts";
import { isSlot } from "../plan/tool-schema.ts";
import { type Locations, requiredPath } from "./locations.ts";

/** Where a file of the plan lies on this machine, or why it cannot be used. */
export function locateFile(
  plan: PlanDocument,
  locations: Locations,
  file: PlanFile,
): { file: PlanFile; path: string; real: string; size: number } | Problem {
  const path = requiredPath(plan.file, locations, file.source);
  const place = plan.locate([...file.at, "path"]);
  const name = isSlot(file.source) ? `slot ${file.source.slot}` : quote(file.source.path);
  try {
    const real = realpathSync.native(path);
    const stats = statSync(real);
    if (!stats.isFile()) return problem("input_missing", `${file.label} (${name}) is not a regular file.`, place);
    accessSync(real, constants.R_OK);
    if (file.kind !== "executable" || stats.mode & 0o111) return { file, path, real, size: stats.size };
    const hint = "Run chmod +x on it. Artifacts and zip files lose that mode.";
    return problem("not_executable", `${file.label} (${name}) is not executable.`, { ...place, hint });
  } catch (error) {
    const state = errorCode(error) === "EACCES" ? "may not be read by this user" : "does not exist";
    const hint = file.sealed
      ? "It is sealed. Run this plan with `benchlock freeze`, then `benchlock evaluate`."
      : `benchlock looked at ${path}. \`benchlock inputs\` lists the files to stage.`;
    return problem("input_missing", `${file.label} (${name}) ${state}.`, { ...place, hint });
  }
}
