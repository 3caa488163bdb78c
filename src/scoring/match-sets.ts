import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Host } from "../core/host.ts";
import { gather } from "../core/problems.ts";
import type { Bed } from "../formats/bed.ts";
import { textBytes } from "../formats/chunks.ts";
import type { ReferenceIndex } from "../formats/reference-index.ts";
import { addTally, emptyTally } from "./counting/tally.ts";
import { matchContigsTask, SETS, type SetName, type Share, type ShareResult } from "./match-contigs.ts";
import { kindOf, MATCHER_TRAITS } from "./matchers/traits.ts";
import type { MatcherName } from "./options.ts";
import { joinOutcomes, mapFiles } from "./outcomes/files.ts";
import { countEntries } from "./reading/blocks.ts";
import { contradictionsTask } from "./reading/ref-check.ts";
import { areTwins } from "./reading/repeats.ts";
import type { VariantSet } from "./reading/variant-set.ts";
import type { OutcomeFiles, ScoreRequest } from "./request.ts";

/** More shares than threads, so that none waits long for the last. */
const SHARES_A_THREAD = 8;
const LEAST_SHARE = 20_000;
/** Matching an entry takes about as long as hashing this much. */
const ENTRY_BYTES = 256;

export interface Sets {
  truth: VariantSet;
  query: VariantSet;
  required?: VariantSet;
}

export type Matched = Omit<ShareResult, "contradictions">;

/** Divides the contigs between threads, and adds up what they find. `request.scratch` takes their parts of the files. */
export async function matchSets(
  host: Host,
  request: ScoreRequest & { matcher: MatcherName },
  sets: Sets,
  files: OutcomeFiles,
  reference?: ReferenceIndex,
): Promise<Matched> {
  const { matcher, options, strata } = request;
  const kind = kindOf(matcher);
  const { truth, query, required } = sets;
  const names = [
    ...new Set(
      [truth.used, truth.contigs, query.contigs, required?.contigs ?? []].flatMap((it) => [...it.keys()] as string[]),
    ),
  ];
  const entriesOf = (name: string) =>
    kind.weight * SETS.reduce((sum, set) => sum + countEntries(sets[set]?.contigs.get(name)), 0);
  // Only whole records can contradict each other, which makes a file differ from itself.
  const twins = MATCHER_TRAITS[matcher].keepsRecords && areTwins(truth, query);
  const parts = divide(names, entriesOf, host.pool.size * SHARES_A_THREAD).map(({ contigs, entries }) => {
    const share: Share = {
      ...{ matcher, options, twins, strata: strata.size },
      reference: reference && { ...reference, contigs: new Map(contigs.flatMap((name) => layoutOf(reference, name))) },
      contigs: contigs.map((name) => contigOf(request, sets, name)),
      files: mapFiles(files, () => join(request.scratch, randomUUID())),
    };
    const done = host.pool.run(matchContigsTask, share, { bytes: entries * ENTRY_BYTES });
    return { files: share.files, done };
  });
  const results = gather(parts.map(({ done }) => done)).then((all) => refuseContradictions(host, sets, all));
  const lengths = names.map((name) => [name, reference?.contigs.get(name)?.length] as const);
  const [all] = await gather([results, joinOutcomes(files, kind, lengths, [...parts, { files: {}, done: results }])]);
  const total = (count: "listed" | "missed") => all.reduce((sum, { detection }) => sum + detection[count], 0);
  return {
    tally: all.map(({ tally }) => tally).reduce(addTally, emptyTally(kind, options, strata.size)),
    detection: { listed: total("listed"), missed: total("missed") },
    tooComplex: all.flatMap(({ tooComplex }) => tooComplex),
  };
}

/** Runs of contigs with about the same number of entries. */
function divide(names: string[], entriesOf: (name: string) => number, count: number) {
  const sizes = names.map(entriesOf);
  const wanted = Math.max(LEAST_SHARE, sizes.reduce((a, b) => a + b, 0) / count);
  const shares: { contigs: string[]; entries: number }[] = [];
  for (const [index, name] of names.entries()) {
    if ((shares.at(-1)?.entries ?? wanted) >= wanted) shares.push({ contigs: [], entries: 0 });
    shares.at(-1)!.contigs.push(name);
    shares.at(-1)!.entries += sizes[index]!;
  }
  return shares;
}

function layoutOf({ contigs }: ReferenceIndex, name: string) {
  const layout = contigs.get(name);
  return layout ? [[name, layout] as const] : [];
}

function contigOf(
  { matcher, regions, confident, strata }: ScoreRequest,
  sets: Sets,
  name: string,
): Share["contigs"][number] {
  const { declared, used } = sets.truth;
  const unknown = kindOf(matcher).onlyDeclaredContigs && declared.size > 0 && !declared.has(name) && !used.has(name);
  // A view would take its whole buffer along to the thread.
  const on = (bed: Bed) => bed.regions.get(name)?.slice() ?? new Uint32Array(0);
  return {
    name,
    ...Object.fromEntries(SETS.map((set) => [set, sets[set]?.contigs.get(name)])),
    regions: regions ? on(regions) : unknown ? new Uint32Array(0) : undefined,
    confident: confident && on(confident),
    strata: [...strata.values()].map(on),
  };
}

async function refuseContradictions(host: Host, sets: Sets, results: ShareResult[]): Promise<ShareResult[]> {
  const refuse = (set: SetName) => {
    const found = new Map(results.flatMap(({ contradictions }) => [...contradictions[set]]));
    const files = sets[set]?.files ?? [];
    return (
      found.size > 0 &&
      host.pool.run(contradictionsTask, { files, found }, { bytes: Math.max(...files.map(textBytes)) })
    );
  };
  await gather(SETS.map(refuse));
  return results;
}
