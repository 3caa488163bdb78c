import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { unpinnedSidecars } from "../../files/sidecars.ts";
import { problem } from "../codes.ts";
import { truthSideHashes } from "../plan/bindings.ts";
import type { PlanFile } from "../plan/files.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { Journal } from "../run/journal.ts";
import type { Run, Workspace } from "../run/run.ts";
import { PinnedInputs } from "./pinned-inputs.ts";
import { pinProblems, readFiles, requireParsed } from "./read.ts";
import { type Intersection, intersectionOf, referenceProblems, replicateProblems } from "./regions.ts";
import { strataMismatches } from "./strata.ts";

interface Checked {
  pinned: PinnedInputs;
  /** Worked out early. They count only once the files have passed their pins. */
  intersections: Intersection[];
}

/** Reads files, holds them to their pins, and proves the regions. `earlier` ones are not read again. */
export async function pinInputs(
  workspace: Workspace,
  files: readonly PlanFile[],
  earlier: PinnedInputs,
): Promise<PinnedInputs> {
  const checked = await checkPins(workspace, files, earlier);
  proveRegions(workspace.plan, checked);
  return checked.pinned;
}

/** The same in a run, which lists the files and protects them from here on. */
export async function pinAndProtect(
  run: Run,
  files: readonly PlanFile[],
  earlier = new PinnedInputs(),
): Promise<PinnedInputs> {
  const { plan, journal, checkpoints, warnings } = run;
  const checked = await checkPins(run, files, earlier);
  for (const { id, label, kind, input = "", at } of files) {
    const { path, hashed } = checked.pinned.file(id);
    checkpoints.protect([{ label, path, ...hashed }]);
    const declared = kind === "input" && own(plan.value.inputs, input);
    if (!declared) continue;
    journal.inputs.push({ id: input, sha256: hashed.sha256, size: hashed.size });
    for (const sidecar of unpinnedSidecars(declared, path)) {
      const message = `${quote(sidecar)} lies beside input ${quote(input)} and is not pinned, so no tool will see it.`;
      const hint = "Run `benchlock pin` to add it.";
      warnings.push(problem("sidecar_unpinned", message, { ...plan.locate(at), hint }));
    }
  }
  Object.assign(journal, proveRegions(plan, checked));
  return checked.pinned;
}

async function checkPins(workspace: Workspace, files: readonly PlanFile[], earlier: PinnedInputs): Promise<Checked> {
  const { plan } = workspace;
  const unread = files.filter(({ id }) => !earlier.files.has(id));
  const read = (wanted: (file: PlanFile) => boolean) => readFiles(workspace, unread.filter(wanted));
  const [others, beds] = await gather([
    read(({ format }) => format !== "bed"),
    // The reference and the reads take longer, and this thread would only wait for them.
    read(({ format }) => format === "bed").then((found) => ({
      ...found,
      intersections: plan.samples.flatMap((sample) => intersectionOf(earlier.with(found.files), sample) ?? []),
    })),
  ]);
  const pinned = earlier.with(beds.files).with(others.files);
  const missing = [...others.problems, ...beds.problems];
  failIfAny([...missing, ...pinProblems(plan, files, pinned), ...slotAliases(plan, files, pinned)]);
  requireParsed(pinned);
  failIfAny(strataMismatches(plan, pinned));
  return { pinned, intersections: beds.intersections };
}

/** The BEDs lie on the reference's contigs, and each sample's effective BED is the intersection of its others. */
function proveRegions(plan: ResolvedPlan, { pinned, intersections }: Checked): Pick<Journal, "regions" | "samples"> {
  failIfAny(referenceProblems(plan, pinned));
  failIfAny(intersections.flatMap(({ problems }) => problems));
  if (intersections.length === plan.samples.length) failIfAny(replicateProblems(plan, pinned));
  const samples = intersections.flatMap(({ sample: id, record }) => (id ? [{ id, regions: record }] : []));
  return samples.length > 0 ? { regions: null, samples } : { regions: intersections[0]?.record ?? null };
}

/** A slot has no pin for the plan's rules to hold against the truth's, so its bytes are held against them here. */
function slotAliases(plan: ResolvedPlan, files: readonly PlanFile[], pinned: PinnedInputs): Problem[] {
  const hashes = truthSideHashes(plan.value);
  return files.flatMap(({ id, source, label, at }) => {
    const twin = isSlot(source) && at[0] === "comparators" && hashes.get(pinned.files.get(id)?.hashed.sha256 ?? "");
    return twin ? [problem("truth_alias", `${label} has the same bytes as ${twin}.`, plan.locate(at))] : [];
  });
}
