import type { VcfRecord } from "../../formats/vcf-record.ts";
import { Field } from "./fields.ts";
import { areBases } from "./letters.ts";
import { infoOf } from "./spellings.ts";
import type { Variants } from "./variants.ts";

const SPAN_TYPES = ["DEL", "INS", "DUP", "INV"] as const;
/** `OTHER` replaces bases with as many others. */
export const SV_TYPES = [...SPAN_TYPES, "BND", "OTHER"] as const;

/** What kind of structural variant an allele is. */
export interface Shape {
  type: (typeof SV_TYPES)[number];
  /** 0 for a breakend. */
  size: number;
  /** Its last position, counted from 1. */
  end: number;
  /** How much further on the caller says that its start and its end may lie. */
  cipos: number;
  ciend: number;
}

/** What a breakend is joined to, and how, in the notation of the VCF specification. */
export interface Mate {
  mateContig: string;
  matePosition: number;
  form: "t[p[" | "t]p]" | "]p]t" | "[p[t";
}

const LAST_POSITION = 2 ** 31 - 1;
const [SVTYPE, SVLEN, END, CIPOS, CIEND] = ["SVTYPE", "SVLEN", "END", "CIPOS", "CIEND"].map(
  (key) => new Field(`INFO/${key}`),
) as [Field, Field, Field, Field, Field];

export function mateOf(alt: string): Mate | undefined {
  const [, before, bracket, mateContig, position, after] = /^([\w.]*)([[\]])([^[\]]+):(\d+)\2([\w.]*)$/.exec(alt) ?? [];
  if (mateContig === undefined || !before === !after) return undefined;
  const [first, last] = bracket === "[" ? (["t[p[", "[p[t"] as const) : (["t]p]", "]p]t"] as const);
  return { mateContig, matePosition: Number(position), form: before ? first : last };
}

/** The shape of the record's `index`-th ALT of `alts`. A SNV has none, nor has an ALT of no known type or size. */
export function readShape(record: VcfRecord, from: number, to: number, index: number, alts: number): Shape | undefined {
  const { position } = record;
  const refs = record.refEnd - record.refStart;
  if (refs === 1 && to - from === 1) return undefined;
  const alt = record.bytes.toString("latin1", from, to);
  const refEnd = position + refs - 1;
  const values = (field: Field) => (field.find(record) ? record.value().split(",") : []);
  const own = (list: string[]) => (alts === 1 || list.length === alts ? list[index] : undefined);
  const whole = (text?: string) => Math.min(LAST_POSITION, Math.abs(Math.trunc(Number(text)))) || 0;
  const shape = (type: Shape["type"], size: number, end: number): Shape => {
    const [cipos, ciend] = [whole(values(CIPOS)[1]), whole(values(CIEND)[1])];
    // An END that is far beyond the size would put one call close to every variant of the contig.
    return { type, size, end: Math.max(refEnd, Math.min(LAST_POSITION, end, refEnd + 2 * size)), cipos, ciend };
  };
  if (mateOf(alt)) return shape("BND", 0, refEnd);

  const [statedType, statedSize, statedEnd] = [own(values(SVTYPE)), whole(own(values(SVLEN))), whole(values(END)[0])];
  if (areBases(record.bytes, from, to)) {
    const type = spanType(statedType) ?? (alt.length > refs ? "INS" : alt.length < refs ? "DEL" : "OTHER");
    return shape(type, statedSize || Math.abs(alt.length - refs) || refs, statedEnd);
  }
  const symbol = /^<(.+)>$/.exec(alt)?.[1];
  const type = symbol && (spanType(statedType) ?? spanType(symbol));
  // Without SVLEN, the padding base is part of the size, as it is to truvari.
  const size = statedSize || (statedEnd > position ? statedEnd - position + 1 : 0);
  if (!type || size === 0) return undefined;
  const end = statedEnd >= position ? statedEnd : spanType(symbol) === "INS" ? position : position + size;
  return shape(type, size, end);
}

/** Subtypes, as in `DUP:TANDEM`, make no difference. */
function spanType(name = "") {
  const [type] = name.split(":");
  return SPAN_TYPES.find((it) => it === type);
}

/** A shape as the INFO of a VCF, which is how an allele keeps it. */
export function shapeAsInfo({ type, size, end, cipos, ciend }: Shape): string {
  const interval = (key: string, width: number) => (width > 0 ? `;${key}=-${width},${width}` : "");
  const span = type === "BND" ? "" : `;SVLEN=${size};END=${end}`;
  return `SVTYPE=${type}${span}${interval("CIPOS", cipos)}${interval("CIEND", ciend)}`;
}

export const SHAPE_HEADER = [
  '##INFO=<ID=SVTYPE,Number=1,Type=String,Description="The type that the allele was scored as">',
  '##INFO=<ID=SVLEN,Number=1,Type=Integer,Description="Its size">',
  '##INFO=<ID=END,Number=1,Type=Integer,Description="Its last position">',
  '##INFO=<ID=CIPOS,Number=2,Type=Integer,Description="The leeway that its start had as a breakend">',
  '##INFO=<ID=CIEND,Number=2,Type=Integer,Description="The leeway that its end had as a breakend">',
];

const INFO = /^SVTYPE=(\w+)(?:;SVLEN=(\d+);END=(\d+))?(?:;CIPOS=-\d+,(\d+))?(?:;CIEND=-\d+,(\d+))?$/;

/** An allele that was given no shape, such as a SNV, has the size 0. */
export function shapeOf({ spellings, codes, positions }: Variants, entry: number): Shape {
  const [, type = "OTHER", size = 0, end = positions[entry], cipos = 0, ciend = 0] =
    INFO.exec(infoOf(spellings, codes[entry]!)) ?? [];
  return {
    type: type as Shape["type"],
    size: Number(size),
    end: Number(end),
    cipos: Number(cipos),
    ciend: Number(ciend),
  };
}
