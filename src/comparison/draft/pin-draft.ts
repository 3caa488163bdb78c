import { formatDocument } from "../../core/document.ts";
import type { Host } from "../../core/host.ts";
import { Failure } from "../../core/problems.ts";
import { NO_LOCATIONS } from "../inputs/locations.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { pinPlan } from "../pin.ts";
import { type PlanDocument, parsePlan } from "../plan/read.ts";
import { type Draft, draftPlan } from "./draft.ts";

/** A drafted plan has no root, no slot and no tool, so no sandbox opens for it. */
export const NO_TOOLS = { ...NO_LOCATIONS, isolation: "auto", profile: "standard" } as const;

/** The pinned plan for `file`, and what was read to pin it. Nothing is written. */
export async function pinDraft(
  host: Host,
  draft: Draft,
  file: string,
): Promise<{ plan: PlanDocument; pinned: PinnedInputs }> {
  try {
    const document = parsePlan(draftPlan(draft, file), file, { unpinned: true });
    const { pinned } = await pinPlan(host, document, { ...NO_TOOLS, update: false });
    return { plan: parsePlan(formatDocument(document.value), file), pinned };
  } catch (error) {
    throw withoutPlacesIn(file, error);
  }
}

/** A line of a plan that is not kept would help nobody. */
export function withoutPlacesIn(plan: string, error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  const nowhere = { file: undefined, line: undefined, column: undefined };
  return new Failure(error.problems.map((it) => (it.file === plan ? { ...it, ...nowhere } : it)));
}
