import type { Intervals } from "../../formats/regions.ts";
import { type Matching, OUTCOME, OUTSIDE, UNMATCHED } from "../matchers/matcher.ts";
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
  let sweep = regions && new Sweep(regions);
  for (let record = 0; record < truth.outcomes.length; record++) {
    const outcome = truth.outcomes[record]! & OUTCOME;
    if (outcome === 0) continue;
    if (sweep && !sweep.overlaps(truth.variants, record)) truth.outcomes[record]! |= OUTSIDE;
    else if (outcome !== UNMATCHED && anchors[truth.groups[record]!]! < 0) anchors[truth.groups[record]!] = record;
  }
  sweep = regions && new Sweep(regions);
  const { origins, details } = query.variants;
  for (let record = 0; record < query.outcomes.length; record++) {
    const outcome = query.outcomes[record]! & OUTCOME;
    const group = query.groups[record]!;
    if (outcome === 0) continue;
    if (outcome === UNMATCHED ? sweep && !sweep.overlaps(query.variants, record) : anchors[group]! < 0)
      query.outcomes[record]! |= OUTSIDE;
    if (outcome === UNMATCHED) continue;
    const rival = weakest[group]!;
    if (
      rival < 0 ||
      (details.ranks.length > 0 && !(details.ranks[origins[record]!]! >= details.ranks[origins[rival]!]!))
    )
      weakest[group] = record;
  }
  return { ...matching, anchors, weakest };
}
