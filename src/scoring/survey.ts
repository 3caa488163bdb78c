import type { Host } from "../core/host.ts";
import { Failure, type Problem } from "../core/problems.ts";
import { respelling } from "../formats/contig-names.ts";
import { openingContigs } from "../formats/vcf-peek.ts";
import { notInReference } from "./reading/contigs.ts";
import type { ScoreRequest } from "./request.ts";
import { scoreCallsets } from "./score.ts";
import type { Scored } from "./scores.ts";
import { leftOut } from "./summarise.ts";

type Survey = Pick<ScoreRequest, "truth" | "scratch"> & Required<Pick<ScoreRequest, "regions" | "confident">>;

/** What a third-party evaluator's figures do not cover. Its truth may take forms that are not VCF, which give no count. */
export async function surveyTruth(host: Host, survey: Survey): Promise<Pick<Scored, "truth" | "left_out">> {
  try {
    const request = { ...survey, callsets: [], options: { any_alt: true }, strata: new Map() };
    const { truth, left_out } = await scoreCallsets(host, request);
    return { truth: { unscorable: truth?.unscorable }, left_out };
  } catch (error) {
    if (error instanceof Failure) return { left_out: leftOut(survey.confident, survey.regions, null) };
    throw error;
  }
}

/** Evaluators answer a respelt contig with a recall of 0, and exit as if all were well. */
export function respeltContigs(file: string, reference: string[]): Problem[] {
  const [contig] = respelling(openingContigs(file), reference) ?? [];
  return contig === undefined ? [] : [{ ...notInReference(contig, reference), file }];
}
