import type { Bed } from "../formats/bed.ts";
import type { IndexRequest } from "../formats/reference-index.ts";
import type { MatcherName, MatchingOptions } from "./options.ts";

/** New files for the outcome of each record in the regions, the same as a VCF, and the must-detect list's outcomes. */
export interface OutcomeFiles {
  outcomes?: string;
  annotated?: string;
  detections?: string;
}

export interface Callset extends OutcomeFiles {
  id: string;
  files: string[];
  /** It also picks the truth's sample, where the truth has it and `truth_sample` names no other. */
  sample?: string;
}

export interface ScoreRequest {
  /** With no file here, the callsets are only checked; with no callset, only the truth is. */
  truth: string[];
  callsets: Callset[];
  /** By default, haplotypes are matched when both sides have genotypes. */
  matcher?: MatcherName;
  options: MatchingOptions;
  reference?: Omit<IndexRequest, "spill">;
  regions?: Bed;
  confident?: Bed;
  strata: ReadonlyMap<string, Bed>;
  mustDetect?: string;
  /** A folder with room for the text of a gzip reference, and for the outcome files. */
  scratch: string;
}
