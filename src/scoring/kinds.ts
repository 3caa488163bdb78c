import type { Intervals } from "../formats/regions.ts";
import { type Bins, INDEL, SNV, SV, SV_TYPE_BINS, sizeBins, svSizeBins } from "./bins.ts";
import { indelSize, liesWithin, Sweep } from "./counting/spans.ts";
import type { MatchingOptions } from "./options.ts";
import { SHAPE_HEADER, SV_TYPES, shapeOf } from "./reading/shapes.ts";
import type { Variants } from "./reading/variants.ts";
import type { RecordType, VariantType } from "./rows.ts";

/** The bins that a kind sorts its records into by what they are. */
export interface OwnBins {
  names: string[];
  /** Adds 1 to a cell of each bin that holds the record, in a table with `width` cells to a bin. */
  count(table: Float64Array, width: number, variants: Variants, record: number, cell: number): void;
}

class IndelBins implements OwnBins {
  readonly names: string[];
  readonly #sizes: Bins;

  constructor(sizes: Bins) {
    this.names = sizes.names;
    this.#sizes = sizes;
  }

  count(table: Float64Array, width: number, variants: Variants, record: number, cell: number): void {
    table[this.#sizes.indexOf(indelSize(variants, record)) * width + cell]!++;
  }
}

class SvBins implements OwnBins {
  readonly names: string[];
  readonly #sizes: Bins;

  constructor(sizes: Bins) {
    this.names = [...SV_TYPE_BINS, ...sizes.names];
    this.#sizes = sizes;
  }

  count(table: Float64Array, width: number, variants: Variants, record: number, cell: number): void {
    const { type, size } = shapeOf(variants, record);
    table[SV_TYPES.indexOf(type) * width + cell]!++;
    if (size > 0) table[(SV_TYPES.length + this.#sizes.indexOf(size)) * width + cell]!++;
  }
}

/** Small variants and structural ones are read, counted and written by the same code. This is all that differs. */
export interface VariantKind {
  /** Symbolic alleles and breakends count, each allele gets its shape, and a GT that is missing counts as a call. */
  structural: boolean;
  /** About how long a record takes to match, next to a small variant. Work is shared between threads by it. */
  weight: number;
  /** The types that each stratum has a row for. */
  types: readonly VariantType[];
  /** An index into `RECORD_TYPES`. */
  typeOf(variants: Variants, record: number): number;
  /** The one type that `bins` are for. */
  binned: RecordType;
  bins(options: MatchingOptions): OwnBins;
  /** Tells whether records, taken in order of position, are inside these regions. */
  inside(regions: Intervals): (variants: Variants, record: number) => boolean;
  /** Without regions, a contig that the truth's header leaves out of its list is outside them, as it is to truvari. */
  onlyDeclaredContigs: boolean;
  /** The further columns of the table of outcomes, and the further header lines of the annotated VCF. */
  columns: readonly string[];
  header: readonly string[];
}

export const SMALL: VariantKind = {
  structural: false,
  weight: 1,
  types: ["snv", "indel", "all"],
  typeOf: (variants, record) => (indelSize(variants, record) > 0 ? INDEL : SNV),
  binned: "indel",
  bins: (options) => new IndelBins(sizeBins(options)),
  inside(regions) {
    const sweep = new Sweep(regions);
    return (variants, record) => sweep.overlaps(variants, record);
  },
  onlyDeclaredContigs: false,
  columns: [],
  header: [],
};

export const STRUCTURAL: VariantKind = {
  structural: true,
  weight: 20,
  types: ["sv"],
  typeOf: () => SV,
  binned: "sv",
  bins: (options) => new SvBins(svSizeBins(options)),
  inside: (regions) => (variants, record) => liesWithin(regions, variants, record),
  onlyDeclaredContigs: true,
  columns: [
    ...["SVTYPE", "SVLEN", "END"],
    ...["CANDIDATE_POS", "CANDIDATE_SVTYPE", "CANDIDATE_SVLEN", "SIZE_SIMILARITY", "SEQUENCE_SIMILARITY"],
  ],
  header: SHAPE_HEADER,
};
