import { decodeText, readBounded } from "../../core/files.ts";
import { MAX_RECORD_BYTES } from "../../core/limits.ts";
import { Failure } from "../../core/problems.ts";
import { toRow } from "../counting/intervals.ts";
import type { EvaluatorFormat } from "../options.ts";
import type { Row } from "../rows.ts";
import { readHappy } from "./happy.ts";
import { readSompy } from "./sompy.ts";
import { readVcfeval } from "./vcfeval.ts";

const READERS = { "hap.py": readHappy, "som.py": readSompy, vcfeval: readVcfeval };

/** Takes only an evaluator's counts. Ratios and intervals are worked out here, the same way for every evaluator. */
export function readEvaluatorOutput(format: EvaluatorFormat, file: string, callset: string): Row[] {
  const text = decodeText(readBounded(file, MAX_RECORD_BYTES), file);
  try {
    return READERS[format](text).map((counts) => toRow(callset, counts));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.problems.map((it) => ({ ...it, file, message: `Not ${format} output. ${it.message}` })));
  }
}
