import { problem } from "./codes.ts";
import { MAX_RECORD_DEPTH } from "./limits.ts";
import { fail, type Place } from "./problems.ts";

const [QUOTE, BACKSLASH, LIST, END_LIST, OBJECT, END_OBJECT] = Buffer.from('"\\[]{}');

/** Goes before `JSON.parse`, which has no limit and takes tens of bytes of memory for each open bracket. */
export function refuseDeepRecord(text: string, place: Place): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charCodeAt(at);
    if (character === QUOTE) inString = !inString;
    else if (inString) at += character === BACKSLASH ? 1 : 0;
    else if (character === END_LIST || character === END_OBJECT) depth--;
    else if ((character === LIST || character === OBJECT) && ++depth > MAX_RECORD_DEPTH)
      fail(problem("json_too_deep", `The record nests deeper than ${MAX_RECORD_DEPTH} levels.`, place));
  }
}
