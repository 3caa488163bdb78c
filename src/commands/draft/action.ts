import * as z from "zod";
import { type Actor, act, type Done } from "../../authoring/missions/act.ts";
import { standingOf, standingSchema } from "../../authoring/missions/report.ts";
import { type Action, type Mission, stopProblems } from "../../authoring/missions/state.ts";
import type { Problem } from "../../core/problems.ts";
import { type Block, facts } from "../../report/model.ts";
import { described } from "../define.ts";
import { draftFacts, draftSchema, summaryOf } from "./options.ts";

export const missionOption = described(
  z.string().min(1).optional(),
  "ID",
  "The mission that covers this action, and is charged for it.",
);

export const actedSchema = draftSchema.extend({ mission: standingSchema.optional() });

type Acted = z.output<typeof actedSchema>;

/** Does something to a draft, as a mission's action when one is named. Its problems say why that mission has now stopped. */
export async function draftAction<Result extends Done>(
  actor: Omit<Actor, "mission">,
  kind: Action["kind"],
  { mission, draft_id }: { mission?: string; draft_id?: string },
  work: (signal: AbortSignal, mission?: Mission) => Result | Promise<Result>,
): Promise<{ done: Result; output: Acted & { problems: Problem[] } }> {
  const acted = mission === undefined ? undefined : await act({ ...actor, mission }, kind, draft_id, work);
  const [done, after] = [acted ?? (await work(actor.host.signal)), acted?.mission];
  return {
    done,
    output: {
      ...summaryOf(done.draft),
      mission: after && standingOf(after),
      problems: after ? stopProblems(after) : [],
    },
  };
}

export function actedBlocks({ mission, ...draft }: Acted): Block[] {
  return [...draftFacts(draft), ...standingBlocks(mission)];
}

export function standingBlocks(mission: Acted["mission"]): Block[] {
  if (!mission) return [];
  const left = mission.status === "active" ? mission.remaining : undefined;
  return [
    facts({
      Mission: mission.status,
      "Actions left": left?.actions,
      "Failures left": left?.failures,
      "Tests left": left?.tests,
    }),
  ];
}
