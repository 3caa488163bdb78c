import { dirname, relative, resolve } from "node:path";
import { formatDocument } from "../../core/document.ts";
import { canonicalPath } from "../../core/paths.ts";
import { opensWithGenotypes } from "../../formats/vcf-peek.ts";
import { defaultMatcher } from "../../scoring/choose-matcher.ts";
import type { MatcherName, MatchingOptions } from "../../scoring/options.ts";
import type { Threshold } from "../../scoring/thresholds.ts";
import { OWN_SCHEMA } from "../plan/schema.ts";
import type { Study, StudySample } from "./study.ts";

/** All that a plan for finished callsets says. */
export interface Draft {
  runId: string;
  public: boolean;
  reference: string;
  study: Study;
  /** The sample column of every callset. */
  column?: string;
  matcher?: MatcherName;
  options: MatchingOptions;
  strata: Readonly<Record<string, string>>;
  strataTable?: string;
  thresholds: readonly Threshold[];
}

/** The text of a plan that is to lie at `file`. It has no pins yet. */
export function draftPlan(draft: Draft, file: string): string {
  const { study, options, strataTable, thresholds } = draft;
  const inputs = new Inputs(dirname(file));
  const reference_fasta = inputs.add("reference", draft.reference);
  const bind = ({ truth, regions }: StudySample, prefix = "") => {
    const files = truth.map((path) => inputs.add(`${prefix}truth`, path));
    return { truth_vcf: files.length > 1 ? files : files[0], confident_bed: inputs.add(`${prefix}regions`, regions) };
  };
  const bindings = { reference_fasta, ...(!Array.isArray(study) && bind(study)) };
  const all = [study].flat();
  const comparators = [...(all[0]?.calls ?? [])].map(([id, path]) => ({
    id,
    mode: "precomputed",
    callset_input: Array.isArray(study) ? inputs.reserve(`${id}_calls`) : inputs.add(`${id}_calls`, path),
    sample: draft.column,
  }));
  const samples = Array.isArray(study)
    ? study.map((sample) => ({
        id: sample.id,
        group: sample.group,
        bindings: bind(sample, `${sample.id}_`),
        inputs: Object.fromEntries(
          comparators.map(({ id, callset_input }) => [
            callset_input,
            inputs.add(`${sample.id}_${id}`, sample.calls.get(id) ?? ""),
          ]),
        ),
      }))
    : undefined;
  const strata = Object.entries(draft.strata).map(([name, path]) => [name, inputs.add("stratum", path)]);
  const evaluation = {
    builtin: `${draft.matcher ?? matcherFor(all, options)}-match`,
    ...options,
    strata: strata.length > 0 ? Object.fromEntries(strata) : undefined,
    strata_table: strataTable && inputs.add("strata", strataTable),
  };
  return formatDocument({
    schema: OWN_SCHEMA,
    run_id: draft.runId,
    data: draft.public ? "public" : undefined,
    ...{ inputs: inputs.written(), bindings, samples, comparators, evaluation },
    gate: thresholds.length > 0 ? { thresholds } : undefined,
  });
}

function matcherFor(samples: readonly StudySample[], options: MatchingOptions): MatcherName {
  const sides = samples.flatMap(({ truth, calls }) => [truth, ...[...calls.values()].map((path) => [path])]);
  return defaultMatcher(
    options,
    sides.map((files) => ({ genotyped: files.some(opensWithGenotypes) })),
  );
}

/** A plan's inputs. Each file is one input, however many samples use it. */
class Inputs {
  readonly #folder: string;
  readonly #ids = new Map<string, string>();
  readonly #taken = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  add(wanted: string, file: string): string {
    const path = this.#pathTo(file);
    const id = this.#ids.get(path) ?? this.reserve(wanted);
    this.#ids.set(path, id);
    return id;
  }

  /** A name that no input has, even on a disk that ignores case. */
  reserve(wanted: string): string {
    const stem = wanted.slice(0, 90);
    let id = stem;
    for (let count = 2; this.#taken.has(id.toLowerCase()); count++) id = `${stem}_${count}`;
    this.#taken.add(id.toLowerCase());
    return id;
  }

  written(): Record<string, { path: string }> {
    return Object.fromEntries([...this.#ids].map(([path, id]) => [id, { path }]));
  }

  /** Relative, so that the plan can move with its data, unless a link on the way gives `..` two meanings. */
  #pathTo(file: string): string {
    const path = relative(this.#folder, file);
    return canonicalPath(resolve(canonicalPath(this.#folder), path)) === canonicalPath(file) ? path : resolve(file);
  }
}
