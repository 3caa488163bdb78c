import type { Intervals } from "../../formats/regions.ts";
import { type Matching, OUTCOME, OUTSIDE, type Side, UNMATCHED } from "../matchers/matcher.ts";
import { Sweep } from "./spans.ts";

/** A matching, with the one record of each side that stands for each group, or -1. */
export interface Placed extends Matching {
  /** The group's first truth record inside the regions. */
  anchors: Int32Array;
  /** Its lowest ranked call, which decides at which threshold the group is lost. */
  weakest: Int32Array;
}

/** Marks the records that are outside the regions. A call that stands for truth records lies where those do. */
export function place(matching: Matching, regions?: Intervals): Placed {
  const { truth, query, groupCount } = matching;
  const anchors = new Int32Array(groupCount).fill(-1);
  const weakest = anchors.slice();
  placeTruth(truth, regions && new Sweep(regions), anchors);
  placeCalls(query, regions && new Sweep(regions), anchors, weakest);
  return { ...matching, anchors, weakest };
}

function placeTruth({ variants, outcomes, groups }: Side, sweep: Sweep | undefined, anchors: Int32Array): void {
  for (let record = 0; record < outcomes.length; record++) {
    const outcome = outcomes[record]! & OUTCOME;
    if (outcome === 0) continue;
    if (sweep && !sweep.overlaps(variants, record)) outcomes[record]! |= OUTSIDE;
    else if (outcome !== UNMATCHED && anchors[groups[record]!]! < 0) anchors[groups[record]!] = record;
  }
}

function placeCalls(query: Side, sweep: Sweep | undefined, anchors: Int32Array, weakest: Int32Array): void {
  const { variants, outcomes, groups } = query;
  const { origins, details } = variants;
  for (let record = 0; record < outcomes.length; record++) {
    const outcome = outcomes[record]! & OUTCOME;
    const group = groups[record]!;
    if (outcome === 0) continue;
    if (outcome === UNMATCHED ? sweep && !sweep.overlaps(variants, record) : anchors[group]! < 0)
      outcomes[record]! |= OUTSIDE;
    if (outcome === UNMATCHED) continue;
    const rival = weakest[group]!;
    if (
      rival < 0 ||
      (details.ranks.length > 0 && !(details.ranks[origins[record]!]! >= details.ranks[origins[rival]!]!))
    )
      weakest[group] = record;
  }
}
