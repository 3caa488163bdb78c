import type { Miniwdl } from "../bridge/miniwdl.ts";
import type { Finding } from "../loading.ts";
import type { Outline } from "./connect.ts";

/** Each attempt is a parse of the whole file. */
const MAX_ATTEMPTS = 80;

/** The outline of as much of a broken file as will parse. Lines are blanked and never moved, so ranges stay true. */
export async function salvage(miniwdl: Miniwdl, text: string): Promise<Outline | undefined> {
  const parse = (candidate: string) =>
    miniwdl.request<{ errors: Finding[]; outline: Outline | null }>("outline.untyped", { text: candidate });
  const whole = await parse(text);
  if (whole.outline) return whole.outline;
  let attempts = 0;
  for (const candidate of repairs(text.split("\n"), whole.errors[0]?.at?.line ?? 0)) {
    const { outline } = await parse(candidate);
    if (outline || ++attempts === MAX_ATTEMPTS) return outline ?? undefined;
  }
  return undefined;
}

/** First without the line at fault or the one before it, then ever shorter beginnings with their brackets closed. */
function* repairs(lines: readonly string[], fault: number): Generator<string> {
  const index = Math.min(Math.max(fault, 1), lines.length) - 1;
  const earlier = lines.findLastIndex((line, at) => at < index && line.trim() !== "");
  for (const blanked of [index, earlier]) if (blanked >= 0) yield lines.with(blanked, "").join("\n");
  for (let kept = index + 1; kept > 0; kept--) {
    if (lines[kept - 1]?.trim() === "") continue;
    const beginning = lines.slice(0, kept).join("\n");
    const open = beginning.split("{").length - beginning.split("}").length;
    yield `${beginning}\n${"}".repeat(Math.max(0, open))}`;
  }
}
