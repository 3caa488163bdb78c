import { RECORD_TYPES, SV_TYPE_BINS } from "../../scoring/bins.ts";
import type { Row } from "../../scoring/rows.ts";

/** `parts` share no variant and may all lie within `whole`, so that a reader could subtract them from it. */
interface Sum {
  whole: Row;
  parts: Row[];
}

/** Whether two strata are known to share no variant. */
export type Disjoint = (a: string, b: string) => boolean;

const sites = ({ tp, fn }: Row) => tp + fn;
const total = (rows: readonly Row[]) => rows.reduce((sum, row) => sum + sites(row), 0);
const isTotal = ({ stratum }: Row) => stratum === "all";

/** `size`, `af`, `gt` or `svtype` for a bin. */
export function binKind(stratum: string): string | undefined {
  if (SV_TYPE_BINS.includes(stratum)) return "svtype";
  return /^(size|af|gt):([\d.+-]{1,13}|unknown|het|hom)$/.exec(stratum)?.[1];
}

/** Bins of one kind share no variant, and a breakend is in no size bin. */
export function binsApart(a: string, b: string): boolean {
  const kinds = (bin: string) => (bin === "svtype:BND" ? ["svtype", "size"] : [binKind(bin)]);
  return kinds(a).some((kind) => kind && kinds(b).includes(kind));
}

/**
 * One callset's rows, less the strata with fewer than `minimum` truth variants and less as many more as it takes for
 * a subtraction not to bring those back. The totals always stay: they point to no place in the genome.
 */
export function suppress(rows: readonly Row[], minimum: number, disjoint: Disjoint): Row[] {
  const typed = RECORD_TYPES.flatMap((type) =>
    suppressWithin(
      rows.filter((row) => row.type === type),
      minimum,
      disjoint,
    ),
  );
  // A row of both types is shown only where it is the sum of shown rows, and so tells nothing new.
  const isSum = (row: Row) =>
    sites(row) > 0 && sites(row) === total(typed.filter(({ stratum }) => stratum === row.stratum));
  return rows.filter((row) => isTotal(row) || typed.includes(row) || (row.type === "all" && isSum(row)));
}

function suppressWithin(rows: readonly Row[], minimum: number, disjoint: Disjoint): Row[] {
  const sums = sumsOf(rows, disjoint);
  const shown = new Set(rows.filter((row) => isTotal(row) || sites(row) >= minimum));
  for (let before = Infinity; shown.size < before; ) {
    before = shown.size;
    for (const sum of sums) {
      const spare = reveals(sum, shown, minimum) ? sum.parts.filter((row) => shown.has(row)) : [];
      if (spare.length > 0) shown.delete(spare.reduce((a, b) => (sites(b) < sites(a) ? b : a)));
    }
  }
  return [...shown];
}

/** True when the shown rows of a sum give away a few variants, or a row that is hidden. */
function reveals({ whole, parts }: Sum, shown: ReadonlySet<Row>, minimum: number): boolean {
  const hidden = parts.filter((row) => !shown.has(row) && sites(row) > 0);
  const covered = total(parts) === sites(whole);
  if (!shown.has(whole)) return covered && hidden.length === 0;
  const remainder = sites(whole) - total(parts.filter((row) => shown.has(row)));
  return (remainder > 0 && remainder < minimum) || (covered && hidden.length === 1);
}

/** For each stratum, the others that share no variant with it, in the order of the rows. */
type Apart = (row: Row) => ReadonlySet<Row>;

export function sumsOf(rows: readonly Row[], disjoint: Disjoint): Sum[] {
  const strata = rows.filter((row) => !isTotal(row));
  const regions = strata.filter(({ stratum }) => !binKind(stratum));
  const othersOf = (row: Row) => new Set(strata.filter((it) => it !== row && disjoint(row.stratum, it.stratum)));
  const others = new Map(strata.map((row) => [row, othersOf(row)]));
  const apart: Apart = (row) => others.get(row) ?? new Set();
  return rows.flatMap((whole) => {
    // Only regions can be known to lie within each other. A bin that is close in size to another stratum is chance.
    const held = isTotal(whole) ? strata : binKind(whole.stratum) ? [] : regions.filter((it) => !apart(it).has(whole));
    const inside = new Set(held.filter((row) => row !== whole && sites(row) <= sites(whole)));
    const groups = [...inside].flatMap((first) => [[first], apartFrom(first, inside, apart)]);
    // An evaluator's own regions may divide the total between them although nothing here can tell.
    return [...groups, ...(isTotal(whole) ? [regions] : [])].map((parts) => ({ whole, parts }));
  });
}

/** A stratum, and every further one that overlaps none taken so far. */
function apartFrom(first: Row, rows: ReadonlySet<Row>, apart: Apart): Row[] {
  const taken = [first];
  for (const row of apart(first)) if (rows.has(row) && taken.every((it) => apart(it).has(row))) taken.push(row);
  return taken;
}
