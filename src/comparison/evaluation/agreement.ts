import { matcherOf } from "../../scoring/options.ts";
import type { Agreement } from "../../scoring/rows.ts";
import { scoreCallsets } from "../../scoring/score.ts";
import type { SampleScores, StudyScores } from "../../scoring/scores.ts";
import { agreementOf } from "../../scoring/statistics/agreement.ts";
import { studyScores } from "../../scoring/statistics/study.ts";
import { type Callset, callsetsOf, toScore } from "../comparators/callsets.ts";
import type { PinnedInputs } from "../inputs/pinned-inputs.ts";
import { sharedBed } from "../inputs/regions.ts";
import { replicatePairs } from "../plan/samples.ts";
import type { Workspace } from "../run/run.ts";
import { blindRequest } from "./scores.ts";

/** A study's scores. It matches each comparator's calls of every two replicates with each other, where both have effective regions. */
export async function scoreStudy(
  workspace: Workspace,
  pinned: PinnedInputs,
  callsets: readonly Callset[],
  parts: readonly SampleScores[],
): Promise<StudyScores> {
  const { host, plan } = workspace;
  const { builtin = { builtin: "allele-match" } } = plan;
  // A truth without genotypes is a reason to match alleles. Replicates that have them are still held to them.
  const matcher = matcherOf(builtin) === "allele" ? undefined : matcherOf(builtin);
  const found: Agreement[] = [];
  for (const { group, first, second } of replicatePairs(plan.samples)) {
    const regions = sharedBed(pinned, first, second);
    for (const { record, paths } of callsetsOf(callsets, first)) {
      const { rows, genotypes_compared = false } = await scoreCallsets(host, {
        ...blindRequest(workspace, pinned, builtin),
        ...{ matcher, regions, truth: paths },
        options: { ...builtin, truth_sample: record.sample, truth_filters: builtin.query_filters, af_field: undefined },
        callsets: callsetsOf(callsets, second)
          .map(toScore)
          .filter(({ id }) => id === record.id),
      });
      const samples: Agreement["samples"] = [first.id, second.id];
      for (const row of rows.filter(({ stratum }) => stratum === "all"))
        found.push({ group, samples, callset: row.callset, type: row.type, genotypes_compared, ...agreementOf(row) });
    }
  }
  return studyScores(parts, found);
}
