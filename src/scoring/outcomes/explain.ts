import type { Placed } from "../counting/place.ts";
import { spanEnd, spanStart } from "../counting/spans.ts";
import {
  BY_ALLELES,
  type Contig,
  MATCHED,
  type Matcher,
  OUTCOME,
  OUTSIDE,
  type Side,
  TOO_COMPLEX,
  UNMATCHED,
} from "../matchers/matcher.ts";
import { BASE } from "../reading/letters.ts";
import { eachNear } from "../reading/nearby.ts";
import { altLength, altLetter } from "../reading/spellings.ts";
import { FILTERED, LATER_ALT, NOT_CARRIED, STATE, type Variants } from "../reading/variants.ts";
import { type Explanation, REASON } from "./reasons.ts";

/** An error this close to one of the other side is called a wrong allele. hap.py uses the same distance. */
const NEARBY = 30;
/** How far another spelling of a record is looked for among those that were set aside. */
const RESPELLING = 1000;

export type Explained = Side & Explanation;

export function explain(matcher: Matcher, contig: Contig, placed: Placed, name: "truth" | "query"): Explained {
  if (placed.explain) return { ...placed[name], ...placed.explain(name) };
  const ofTruth = name === "truth";
  const [side, other] = ofTruth ? [placed.truth, placed.query] : [placed.query, placed.truth];
  const { variants, outcomes, groups } = side;
  const partners = ofTruth ? placed.weakest : placed.anchors;
  const explained = {
    ...side,
    reasons: new Uint8Array(variants.count),
    counterparts: new Int32Array(variants.count).fill(-1),
  };
  const errors = variants.derive(0);
  for (let record = 0; record < outcomes.length; record++) {
    const marks = outcomes[record]!;
    if (marks === 0 || marks & OUTSIDE) continue;
    if ((marks & OUTCOME) !== UNMATCHED) {
      const partner = partners[groups[record]!]!;
      if (partner >= 0) explained.counterparts[record] = other.variants.origins[partner]!;
      if (marks !== MATCHED)
        explained.reasons[record] = marks === (MATCHED | BY_ALLELES) ? REASON.by_alleles : REASON.wrong_genotype;
    } else if (marks & TOO_COMPLEX) explained.reasons[record] = REASON.too_complex;
    else {
      explained.reasons[record] = REASON.absent;
      for (let entry = record, end = variants.recordEnd(record); entry < end; entry++)
        errors.add(variants.positions[entry]!, variants.codes[entry]!, variants.flags[entry]!, record);
    }
  }
  findNearby(explained, errors, other);
  for (const state of [NOT_CARRIED, FILTERED]) {
    const aside = setAside(ofTruth ? contig.query : contig.truth, state, errors);
    if (aside.count === 0) continue;
    const { truth, query } = matcher.match(
      { name: contig.name, truth: errors, query: aside, bases: contig.bases },
      { ignore_zygosity: true },
    );
    const found = new Map<number, number>();
    for (const [at, marks] of query.outcomes.entries())
      if ((marks & OUTCOME) === MATCHED) found.set(query.groups[at]!, query.variants.origins[at]!);
    for (const [at, marks] of truth.outcomes.entries()) {
      if ((marks & OUTCOME) !== MATCHED) continue;
      explained.reasons[truth.variants.origins[at]!] = state === FILTERED ? REASON.filtered : REASON.not_carried;
      explained.counterparts[truth.variants.origins[at]!] = found.get(truth.groups[at]!)!;
    }
  }
  return explained;
}

/** `errors` are records of `explained`, whose indexes they have as their origins. */
function findNearby({ reasons, counterparts }: Explained, errors: Variants, { variants, outcomes }: Side): void {
  for (let error = 0, record = 0; error < errors.count; error = errors.recordEnd(error)) {
    const passed = () =>
      (outcomes[record]! & OUTCOME) !== UNMATCHED || spanEnd(variants, record) + NEARBY < spanStart(errors, error);
    while (record < outcomes.length && passed()) record++;
    if (record === outcomes.length) return;
    if (spanStart(variants, record) > spanEnd(errors, error) + NEARBY) continue;
    reasons[errors.origins[error]!] = REASON.wrong_allele;
    counterparts[errors.origins[error]!] = variants.origins[record]!;
  }
}

function hasState({ flags, count }: Variants, state: number): boolean {
  for (let entry = 0; entry < count; entry++) if ((flags[entry]! & STATE) === state) return true;
  return false;
}

/** The alleles near the errors that were set aside for one reason, each as a record that counts. */
function setAside(read: Variants, state: number, errors: Variants): Variants {
  const { positions, codes, flags, origins, spellings } = read;
  const aside = read.derive(0);
  if (!hasState(read, state)) return aside;
  const isBase = (code: number, at: number) => BASE[altLetter(spellings, code, at)] !== 0;
  eachNear(read, errors, RESPELLING, (record) => {
    for (let entry = record, end = read.recordEnd(record); entry < end; entry++) {
      const code = codes[entry]!;
      if ((flags[entry]! & STATE) === state && isBase(code, 0) && isBase(code, altLength(spellings, code) - 1))
        aside.add(positions[entry]!, code, flags[entry]! & ~(STATE | LATER_ALT), origins[entry]);
    }
  });
  return aside;
}
