import { fail, type Problem } from "../../core/problems.ts";
import { CR, LF, readLines } from "../../formats/lines.ts";
import { problem } from "../codes.ts";

/** What a file holds, in the fields of an assertion. With problems, it could not be read as that kind of file. */
export interface Content {
  problems: Problem[];
  found: Record<string, unknown>;
}

export type Advance = (bytes: number) => void;

/** Hands over each line that is not blank, without its end. A BCF gives the lines of its VCF. */
export async function eachLine(path: string, advance: Advance, take: (line: Buffer) => void): Promise<Problem[]> {
  const { problems } = await readLines(path, { advance }, (block) => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LF, start);
      const line = block.subarray(start, block[end - 1] === CR ? end - 1 : end);
      if (line.length > 0) take(line);
    }
  });
  return problems;
}

export function refuseOutput(what: string): never {
  return fail(problem("assertion_failed", `The output ${what}.`));
}
