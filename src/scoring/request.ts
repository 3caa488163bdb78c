import type { Bed } from "../formats/bed.ts";
import type { IndexRequest } from "../formats/reference-index.ts";
import type { MatchingOptions } from "./options.ts";

export interface Callset {
  id: string;
  files: string[];
  sample?: string;
  /** New files for the outcome of each allele in the regions, and of each that must be detected. */
  outcomes?: string;
  detections?: string;
}

export interface ScoreRequest {
  truth: string[];
  callsets: Callset[];
  options: MatchingOptions;
  /** Stands in for `truth_sample` in the truth files that have it. */
  sharedSample?: string;
  reference?: Omit<IndexRequest, "spill">;
  regions?: Bed;
  confident?: Bed;
  strata: ReadonlyMap<string, Bed>;
  mustDetect?: string;
  /** A folder with room for the text of a gzip reference. */
  scratch: string;
}
