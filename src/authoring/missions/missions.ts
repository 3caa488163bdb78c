import { requireApproved } from "../../core/approval.ts";
import { type Digest, digestOf } from "../../core/digest.ts";
import { fail } from "../../core/problems.ts";
import { compareText } from "../../core/text.ts";
import { livenessOf, thisOwner } from "../../execution/owner.ts";
import { problem } from "../codes.ts";
import type { Store } from "../store.ts";
import { ACTIONS, type MissionPlan, type Terms } from "./plan.ts";
import { type Mission, missionSchema, observed, stopped } from "./state.ts";

const MISSION_ID = /^mission-[0-9a-f]{20}$/;

/** A plan has one ID, so the store's compare-and-swap lets it start once. */
function idOf(digest: Digest): string {
  return `mission-${digest.slice(-20)}`;
}

function exists(store: Store, id: string): boolean {
  return MISSION_ID.test(id) && store.record("missions", id, missionSchema).head() > 0;
}

export function planMission(store: Store, terms: Terms): { plan: MissionPlan; plan_digest: Digest } {
  const covers = ACTIONS.filter((it) => (it !== "create" || !terms.draft) && (it !== "test" || terms.tests));
  const schema = `benchlock.mission-plan.${terms.tests ? "v2" : "v1"}` as const;
  for (let attempt = 1; ; attempt++) {
    const plan: MissionPlan = { schema, owner: store.owner, ...terms, covers, attempt };
    if (!exists(store, idOf(digestOf(plan)))) return { plan, plan_digest: digestOf(plan) };
  }
}

/** Plans again, and starts only what was approved. A `driven` mission ends with this process. */
export function startMission(store: Store, terms: Terms, approved: Digest, driven: boolean): Mission {
  const { plan, plan_digest } = planMission(store, terms);
  const used = () => {
    const message = `That approval has already started ${idOf(approved)}.`;
    return fail(problem("grant_spent", message, { hint: "Plan the mission again, and approve the new digest." }));
  };
  if (exists(store, idOf(approved))) used();
  requireApproved(plan_digest, approved);
  const mission: Mission = {
    schema: `benchlock.mission.${terms.tests ? "v2" : "v1"}`,
    mission_id: idOf(plan_digest),
    plan,
    plan_digest,
    status: "active",
    started_at: new Date().toISOString(),
    draft: plan.draft,
    actions: [],
    driver: driven ? thisOwner() : undefined,
  };
  return store.record("missions", mission.mission_id, missionSchema).swap(0, mission) ? mission : used();
}

/** Changes a mission as it stands now. Whoever first sees that its process or its time is gone records the stop. */
export function changeMission(store: Store, id: string, change: (mission: Mission, now: number) => Mission): Mission {
  if (!exists(store, id)) {
    const hint = "`benchlock mission list` shows the missions of this owner.";
    fail(problem("mission_not_found", "There is no such mission.", { hint }));
  }
  return store.record("missions", id, missionSchema).update((stored) => {
    const now = Date.now();
    const changed = change(
      observed(stored, now, (owner) => livenessOf(owner) === "dead"),
      now,
    );
    return changed === stored ? undefined : changed;
  }).value;
}

export function readMission(store: Store, id: string): Mission {
  return changeMission(store, id, (mission) => mission);
}

export function cancelMission(store: Store, id: string): Mission {
  return changeMission(store, id, (mission, now) => stopped(mission, "cancelled", now));
}

/** Newest first. */
export function listMissions(store: Store) {
  const { found, problems } = store.list("missions", (id) => (exists(store, id) ? readMission(store, id) : undefined));
  return { missions: found.sort((a, b) => compareText(b.started_at, a.started_at)), problems };
}
