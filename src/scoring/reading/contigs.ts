import type { Problem } from "../../core/problems.ts";
import { formatCount, plural, quote, some } from "../../core/text.ts";
import type { Bed } from "../../formats/bed.ts";
import { contigProblems, emptyIntersection } from "../../formats/bed-proof.ts";
import { RENAME_HINT, respelling, someContigs } from "../../formats/contig-names.ts";
import type { ReferenceIndex } from "../../formats/reference-index.ts";
import { MAX_PROBLEMS_A_FILE } from "../../formats/vcf.ts";
import { problem } from "../codes.ts";
import type { ScoreRequest } from "../request.ts";
import type { VariantSet } from "./variant-set.ts";

/** The contig names of a truth, a callset or a BED. */
interface Naming {
  /** Names it in a sentence. */
  label: string;
  file: string;
  /** Those that hold something. */
  used: readonly string[];
  /** Those that it only declares. */
  declared?: Iterable<string>;
}

/**
 * Files that spell a contig differently, or share no contig, would score as if nothing matched or nothing counted.
 * Sharing a declared name is enough, since a poor caller may really have found nothing on the truth's contigs.
 */
function namingProblems(ours: Naming, theirs: Naming): Problem[] {
  const known = ({ used, declared = [] }: Naming) => new Set([...used, ...declared]);
  const theirNames = known(theirs);
  const [spelt, respelt] = respelling(ours.used, theirs.used) ?? [];
  const shared = [...known(ours)].some((name) => theirNames.has(name));
  if (!spelt && (shared || ours.used.length === 0 || theirs.used.length === 0)) return [];
  const message =
    spelt && respelt
      ? `A contig is ${quote(spelt)} in ${ours.label} and ${quote(respelt)} in ${theirs.label}.`
      : `No contig is in both ${ours.label} (${someContigs(ours.used)}) and ${theirs.label} (${someContigs(theirs.used)}).`;
  return [problem("contig_names_differ", message, { file: ours.file, hint: RENAME_HINT })];
}

function bedsOf({ regions, confident, strata }: ScoreRequest): [label: string, bed: Bed][] {
  const beds = [
    ["the regions", regions] as const,
    ["the confident regions", confident] as const,
    ...[...strata].map(([name, bed]) => [`the stratification ${quote(name)}`, bed] as const),
  ];
  return beds.flatMap(([label, bed]) => (bed ? [[label, bed]] : []));
}

/** The regions cover something, and every BED lies on the reference. Of a stratification, a part is enough. */
export function regionProblems(request: ScoreRequest, reference?: ReferenceIndex): Problem[] {
  const { regions, confident, strata } = request;
  const empty = regions?.regions.size === 0 ? [emptyIntersection([regions])] : [];
  if (!reference) return empty;
  const lengths = new Map([...reference.contigs].map(([name, { length }]) => [name, length]));
  const knownPart = (bed: Bed): Bed => {
    const mentions = new Map([...bed.mentions].filter(([name]) => lengths.has(name)));
    return mentions.size > 0 ? { ...bed, mentions } : bed;
  };
  const beds = [regions, confident, ...[...strata.values()].map(knownPart)];
  return [...empty, ...beds.flatMap((bed) => (bed ? contigProblems(bed, lengths) : []))];
}

/** Published stratifications cover decoys and alternate contigs that many references leave out. */
export function passedOverContigs({ strata }: ScoreRequest, reference?: ReferenceIndex): Problem[] {
  if (!reference) return [];
  const lacking = [...strata]
    .map(([name, { mentions }]) => ({ name, contigs: [...mentions.keys()].filter((it) => !reference.contigs.has(it)) }))
    .filter(({ contigs }) => contigs.length > 0);
  if (lacking.length === 0) return [];
  const all = new Set(lacking.flatMap(({ contigs }) => contigs));
  const counts = lacking.map(({ name, contigs }) => `${formatCount(contigs.length)} in ${quote(name)}`);
  const message = `Passed over ${plural(all.size, "contig")} that the reference lacks: ${some(counts)}.`;
  const [ours, theirs] = respelling(all, reference.contigs.keys()) ?? [];
  const hint = ours && theirs ? `The reference calls ${quote(ours)} ${quote(theirs)}. ${RENAME_HINT}` : undefined;
  return [problem("stratum_contigs_unknown", message, { excerpt: someContigs(all), hint })];
}

/** With a reference, every variant lies on its contigs. Without one, the files agree among themselves. */
export function contigNameProblems(
  request: ScoreRequest,
  sets: readonly [truth: VariantSet, query: VariantSet, required?: VariantSet],
  reference?: ReferenceIndex,
): Problem[] {
  if (reference) {
    return sets.flatMap((set) =>
      [...(set?.used ?? [])]
        .filter(([contig]) => !reference.contigs.has(contig))
        .slice(0, MAX_PROBLEMS_A_FILE)
        .map(([contig, place]) => ({ ...notInReference(contig, [...reference.contigs.keys()]), ...place })),
    );
  }
  const naming = (label: string, { files: [file = ""], used, declared }: VariantSet): Naming => ({
    label,
    file,
    used: [...used.keys()],
    declared,
  });
  const [truths, calls] = [naming("the truth", sets[0]), naming("the calls", sets[1])];
  const beds = bedsOf(request).map(([label, bed]) => ({ label, file: bed.path, used: [...bed.mentions.keys()] }));
  return [
    ...namingProblems(calls, truths),
    ...beds.flatMap((bed) => [truths, calls].flatMap((vcf) => namingProblems(bed, vcf)).slice(0, 1)),
  ];
}

/** A caller can put anything in CHROM, so a name is in the message only when it is the reference's own, respelt. */
export function notInReference(contig: string, reference: readonly string[]): Problem {
  const spelt = respelling([contig], reference)?.[1];
  const message = spelt
    ? `A contig is ${quote(contig)} in this file and ${quote(spelt)} in the reference.`
    : `The record's contig is not in the reference, which has ${someContigs(reference)}.`;
  return problem("contig_not_in_reference", message, { excerpt: spelt ? undefined : quote(contig), hint: RENAME_HINT });
}
