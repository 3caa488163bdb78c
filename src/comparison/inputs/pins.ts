import type { Problem } from "../../core/problems.ts";
import { failIfAny, gather } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { unpinnedSidecars } from "../../files/sidecars.ts";
import { problem } from "../codes.ts";
import { truthSideHashes } from "../plan/bindings.ts";
import type { PlanFile } from "../plan/files.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { RegionsRecord } from "../run/journal.ts";
import type { Run, Workspace } from "../run/run.ts";
import type { ReadFile } from "./pinned-inputs.ts";
import { PinnedInputs } from "./pinned-inputs.ts";
import { pinProblems, readFiles, requireParsed } from "./read.ts";
import { intersectionOf, referenceProblems } from "./regions.ts";

/** What is known of a plan's files, as it comes to be known. A run that fails still lists the files that it checked. */
export interface PinListener {
  onPinned?(file: PlanFile, read: ReadFile): void;
  onRegions?(regions: RegionsRecord): void;
}

/**
 * Reads files and holds them to their pins, the BEDs to the reference, and each effective BED to the intersection of
 * the others. `earlier` files are not read again, and are part of the result.
 */
export async function pinInputs(
  workspace: Workspace,
  files: readonly PlanFile[],
  { onPinned, onRegions }: PinListener = {},
  earlier = new PinnedInputs(),
): Promise<PinnedInputs> {
  const { plan } = workspace;
  const read = (format: (file: PlanFile) => boolean) => readFiles(workspace, files.filter(format));
  const [others, beds] = await gather([
    read(({ format }) => format !== "bed"),
    // The reference and the reads take longer, and this thread would only wait for them.
    read(({ format }) => format === "bed").then((found) => ({
      ...found,
      intersections: plan.samples.flatMap((sample) => intersectionOf(earlier.with(found.files), sample) ?? []),
    })),
  ]);
  const pinned = earlier.with(beds.files).with(others.files);
  failIfAny([
    ...others.problems,
    ...beds.problems,
    ...pinProblems(plan, files, pinned),
    ...slotAliases(plan, files, pinned),
  ]);
  requireParsed(pinned);
  for (const file of files) onPinned?.(file, pinned.file(file.id));
  failIfAny(referenceProblems(plan, pinned));
  failIfAny(beds.intersections.flatMap(({ problems }) => problems));
  for (const { record } of beds.intersections) onRegions?.(record);
  return pinned;
}

/** The same in a run, which lists the files and protects them from here on. */
export function pinAndProtect(run: Run, files: readonly PlanFile[], earlier?: PinnedInputs): Promise<PinnedInputs> {
  const { plan, journal, checkpoints, warnings } = run;
  const listener: PinListener = {
    onPinned({ label, kind, input = "", at }, { path, hashed }) {
      checkpoints.protect([{ label, path, ...hashed }]);
      const declared = kind === "input" && own(plan.value.inputs, input);
      if (!declared) return;
      journal.inputs.push({ id: input, sha256: hashed.sha256, size: hashed.size });
      for (const sidecar of unpinnedSidecars(declared, path)) {
        const message = `${quote(sidecar)} lies beside input ${quote(input)} and is not pinned, so no tool will see it.`;
        warnings.push(
          problem("sidecar_unpinned", message, { ...plan.locate(at), hint: "Run `benchlock pin` to add it." }),
        );
      }
    },
    onRegions(regions) {
      journal.regions = regions;
    },
  };
  return pinInputs(run, files, listener, earlier);
}

/** A slot has no pin for the plan's rules to hold against the truth's, so its bytes are held against them here. */
function slotAliases(plan: ResolvedPlan, files: readonly PlanFile[], pinned: PinnedInputs): Problem[] {
  const hashes = truthSideHashes(plan.value);
  return files.flatMap(({ id, source, label, at }) => {
    const twin = isSlot(source) && at[0] === "comparators" && hashes.get(pinned.files.get(id)?.hashed.sha256 ?? "");
    return twin ? [problem("truth_alias", `${label} has the same bytes as ${twin}.`, plan.locate(at))] : [];
  });
}
