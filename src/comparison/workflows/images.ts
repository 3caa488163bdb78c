import { gather } from "../../core/problems.ts";
import { namedImages } from "../../wdl/engine/images.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import type { Description } from "../../wdl/source/describe.ts";
import { workflowsOf } from "../comparators/index.ts";
import { ownSlots, requireLocations } from "../inputs/selection.ts";
import type { ResolvedPlan } from "../plan/resolve.ts";
import { describeWorkflow, openSource, type Reader } from "./source.ts";

/** The images that plans' workflows will name, as their tasks spell them. Only the WDL has to be at hand. */
export async function workflowImages(
  context: Omit<Reader, "miniwdl" | "plan">,
  plans: readonly ResolvedPlan[],
): Promise<string[]> {
  if (plans.length === 0) return [];
  const descriptions = await withMiniwdl(context.host, (miniwdl) =>
    gather(plans.map((plan) => describeAll({ ...context, miniwdl, plan }, plan))),
  );
  const tasks = descriptions.flat().flatMap(({ images }) => images);
  return namedImages(tasks, context.settings);
}

async function describeAll(reader: Reader, plan: ResolvedPlan): Promise<Description[]> {
  const workflows = workflowsOf(plan.comparators);
  const locations = { ...reader.locations, slot: ownSlots(plan, reader.locations.slot) };
  requireLocations(plan, { files: workflows.flatMap(({ sources }) => sources), commands: [] }, locations);
  return gather(workflows.map(async (workflow) => describeWorkflow(reader, workflow, openSource(reader, workflow))));
}
