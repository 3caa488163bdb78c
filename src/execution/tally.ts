import { formatCount } from "../core/text.ts";

export const WORK_STATES = ["queued", "running", "done", "failed", "stopped"] as const;
export type WorkState = (typeof WORK_STATES)[number];

/** As in "3 queued, 2 running, 5 done". The two bad endings are named only when they occur. */
export function tally(states: Iterable<WorkState>): string {
  const all = [...states];
  return WORK_STATES.map((state) => ({ state, count: all.filter((it) => it === state).length }))
    .filter(({ state, count }) => count > 0 || (state !== "failed" && state !== "stopped"))
    .map(({ state, count }) => `${formatCount(count)} ${state}`)
    .join(", ");
}
