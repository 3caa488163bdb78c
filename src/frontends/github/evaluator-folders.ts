import { hostPath, NO_LOCATIONS, runtimeLocations } from "../../comparison/inputs/locations.ts";
import { evaluatorCommands, toolsOf } from "../../comparison/plan/commands.ts";
import type { PlanDocument } from "../../comparison/plan/read.ts";
import { isWithin } from "../../core/paths.ts";
import type { Repository } from "./repository.ts";

/**
 * The evaluator's runtime folders that a pull request edits, each with Git's hash of what it holds now. No pin covers
 * them, and a library in one decides the scores as much as the pinned program does.
 */
export async function editedEvaluatorFolders(
  repository: Repository,
  commit: string,
  { file, value: plan }: PlanDocument,
): Promise<{ path: string; tree: string }[]> {
  const paths = toolsOf(evaluatorCommands(plan))
    .flatMap(({ tool }) => runtimeLocations(tool))
    .flatMap((folder) => hostPath(file, NO_LOCATIONS, folder) ?? [])
    .filter((folder) => isWithin(repository.root, folder))
    .map((folder) => repository.pathOf(folder));
  const edited = [];
  for (const path of new Set(paths)) {
    const tree = await repository.hashOf("HEAD", path);
    if (tree !== (await repository.hashOf(commit, path))) edited.push({ path: path || ".", tree: tree ?? "" });
  }
  return edited;
}
