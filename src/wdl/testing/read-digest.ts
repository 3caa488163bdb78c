import type { SortOrder } from "../fixtures/schema.ts";
import { UnorderedDigest } from "./unordered-digest.ts";

/** What decides a read's place in a sorted file. `reference` is its index in the header, or -1. */
export interface ReadPlace {
  name: string;
  reference: number;
  position: number;
}

/** What is recorded of a BAM, SAM or CRAM file: a digest of its reads in any order, their order, and their samples. */
export class ReadDigest {
  /** The fields of each line of the header, by the line's type. */
  readonly #header: { type: string; fields: Record<string, string> }[];
  readonly #digest = new UnorderedDigest();
  readonly #declared: string | undefined;
  /** The orders that the header's `SO` can mean, and that the reads have kept so far. */
  #orders: Order[];
  #last?: ReadPlace;

  constructor(headerText: string) {
    this.#header = headerText.split(/[\r\n\0]+/).map((line) => {
      const [type = "", ...fields] = line.split("\t");
      return { type, fields: Object.fromEntries(fields.map((it) => [it.slice(0, 2), it.slice(3)])) };
    });
    this.#declared = this.lines("@HD")[0]?.SO;
    this.#orders = ORDERS.get(this.#declared) ?? [];
  }

  lines(type: "@HD" | "@SQ" | "@RG"): Record<string, string>[] {
    return this.#header.filter((line) => line.type === type).map(({ fields }) => fields);
  }

  add(record: Uint8Array, place: ReadPlace): void {
    const last = this.#last;
    if (last) this.#orders = this.#orders.filter((follows) => follows(last, place));
    this.#last = place;
    this.#digest.add(record);
  }

  /** `references` gives the reads' positions their meaning. */
  finish(references: string) {
    const declared = ORDERS.has(this.#declared) ? this.#declared : "unsorted";
    return {
      ...this.#digest.finish(references),
      sort_order: (declared === "unsorted" || this.#orders.length > 0 ? declared : "not_as_declared") as SortOrder,
      read_groups: Object.fromEntries(this.lines("@RG").map(({ ID = "", SM = null }) => [ID, SM])),
    };
  }
}

type Order = (earlier: ReadPlace, later: ReadPlace) => boolean;

/** As an unsigned number, the -1 of an unplaced read comes last. */
const byCoordinate: Order = (a, b) =>
  a.reference === b.reference ? a.reference < 0 || a.position <= b.position : a.reference >>> 0 < b.reference >>> 0;
const padded = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(32, "0"));

/** Picard sorts names by their bytes, and samtools by the numbers in them. */
const ORDERS = new Map<string | undefined, Order[]>([
  ["coordinate", [byCoordinate]],
  ["queryname", [(a, b) => a.name <= b.name, (a, b) => padded(a.name) <= padded(b.name)]],
]);
