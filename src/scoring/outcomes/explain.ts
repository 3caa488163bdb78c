import type { Placed } from "../counting/place.ts";
import { spanEnd, spanStart } from "../counting/spans.ts";
import {
  BY_ALLELES,
  type Contig,
  MATCHED,
  type Matcher,
  type Matching,
  OUTCOME,
  OUTSIDE,
  type Side,
  TOO_COMPLEX,
  UNMATCHED,
} from "../matchers/matcher.ts";
import { BASE } from "../reading/letters.ts";
import { nearTo } from "../reading/nearby.ts";
import { altLength, altLetter } from "../reading/spellings.ts";
import { FILTERED, LATER_ALT, NOT_CARRIED, STATE, type Variants } from "../reading/variants.ts";
import { type Explanation, REASON } from "./reasons.ts";

/** An error this close to one of the other side is called a wrong allele. hap.py uses the same distance. */
const NEARBY = 30;
/** How far another spelling of a record is looked for among those that were set aside. */
const RESPELLING = 1000;

export type Explained = Pick<Side, "variants" | "outcomes"> & Explanation;

export function explain(matcher: Matcher, contig: Contig, placed: Placed, name: "truth" | "query"): Explained {
  const ofTruth = name === "truth";
  const { variants, outcomes, groups } = placed[name];
  const { reasons, counterparts, columns } = placed.explain?.(name) ?? {
    reasons: new Uint8Array(variants.count),
    counterparts: new Int32Array(variants.count).fill(-1),
  };
  // Copies made by spreading differ in shape, which slows every loop that reads them.
  const explained = { variants, outcomes, reasons, counterparts, columns };
  if (placed.explain) return explained;
  const other = ofTruth ? placed.query : placed.truth;
  const errors = variants.derive(0);
  explainByOutcome(explained, groups, ofTruth ? placed.weakest : placed.anchors, other.variants.origins, errors);
  findNearby(explained, errors, other);
  for (const state of [NOT_CARRIED, FILTERED]) {
    const aside = setAside(ofTruth ? contig.query : contig.truth, state, errors);
    if (aside.count === 0) continue;
    const respelt = { name: contig.name, truth: errors, query: aside, bases: contig.bases };
    const reason = state === FILTERED ? REASON.filtered : REASON.not_carried;
    explainBy(matcher.match(respelt, { ignore_zygosity: true }), reason, explained);
  }
  return explained;
}

/** `partners` has the other side's record for each group. `errors` gets the records that need a closer look. */
function explainByOutcome(
  { variants, outcomes, reasons, counterparts }: Explained,
  groups: Int32Array,
  partners: Int32Array,
  theirOrigins: Int32Array,
  errors: Variants,
): void {
  for (let record = 0; record < outcomes.length; record++) {
    const marks = outcomes[record]!;
    if (marks === 0 || marks & OUTSIDE) continue;
    if ((marks & OUTCOME) !== UNMATCHED) {
      const partner = partners[groups[record]!]!;
      if (partner >= 0) counterparts[record] = theirOrigins[partner]!;
      if (marks !== MATCHED)
        reasons[record] = marks === (MATCHED | BY_ALLELES) ? REASON.by_alleles : REASON.wrong_genotype;
    } else if (marks & TOO_COMPLEX) reasons[record] = REASON.too_complex;
    else {
      reasons[record] = REASON.absent;
      for (let entry = record, end = variants.recordEnd(record); entry < end; entry++)
        errors.add(variants.positions[entry]!, variants.codes[entry]!, variants.flags[entry]!, record);
    }
  }
}

/** `errors` are records of `explained`, whose indexes they have as their origins. */
function findNearby({ reasons, counterparts }: Explained, errors: Variants, { variants, outcomes }: Side): void {
  for (let error = 0, record = 0; error < errors.count; error = errors.recordEnd(error)) {
    const from = spanStart(errors, error) - NEARBY;
    while (
      record < outcomes.length &&
      ((outcomes[record]! & OUTCOME) !== UNMATCHED || spanEnd(variants, record) < from)
    )
      record++;
    if (record === outcomes.length) return;
    if (spanStart(variants, record) > spanEnd(errors, error) + NEARBY) continue;
    reasons[errors.origins[error]!] = REASON.wrong_allele;
    counterparts[errors.origins[error]!] = variants.origins[record]!;
  }
}

/** Gives the reason to each error that matched an allele that the other side set aside. */
function explainBy({ truth, query }: Matching, reason: number, { reasons, counterparts }: Explained): void {
  const found = new Map<number, number>();
  for (let at = 0; at < query.outcomes.length; at++)
    if ((query.outcomes[at]! & OUTCOME) === MATCHED) found.set(query.groups[at]!, query.variants.origins[at]!);
  for (let at = 0; at < truth.outcomes.length; at++) {
    if ((truth.outcomes[at]! & OUTCOME) !== MATCHED) continue;
    reasons[truth.variants.origins[at]!] = reason;
    counterparts[truth.variants.origins[at]!] = found.get(truth.groups[at]!)!;
  }
}

/** The alleles near the errors that were set aside for one reason, each as a record that counts. */
function setAside(read: Variants, state: number, errors: Variants): Variants {
  const { positions, codes, flags, origins, spellings } = read;
  const aside = read.derive(0);
  const isBase = (code: number, at: number) => BASE[altLetter(spellings, code, at)] !== 0;
  for (const record of recordsWith(read, state).filter(nearTo(errors, RESPELLING, read))) {
    for (let entry = record, end = read.recordEnd(record); entry < end; entry++) {
      const code = codes[entry]!;
      if ((flags[entry]! & STATE) === state && isBase(code, 0) && isBase(code, altLength(spellings, code) - 1))
        aside.add(positions[entry]!, code, flags[entry]! & ~(STATE | LATER_ALT), origins[entry]);
    }
  }
  return aside;
}

function recordsWith({ flags, count }: Variants, state: number): number[] {
  const records: number[] = [];
  for (let entry = 0, record = 0; entry < count; entry++) {
    if (!(flags[entry]! & LATER_ALT)) record = entry;
    if ((flags[entry]! & STATE) === state && records.at(-1) !== record) records.push(record);
  }
  return records;
}
