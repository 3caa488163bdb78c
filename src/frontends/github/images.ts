import imagesPull from "../../commands/images/pull.ts";
import { type Isolation, runsImages } from "../../isolation/drivers/names.ts";
import type { Job } from "./define.ts";

/** Runs never pull, so an action that needs no setup does it first. False when that failed, and the job shows why. */
export async function pullImages(job: Job, input: { isolation: Isolation }, sources: string[]): Promise<boolean> {
  return !runsImages(input.isolation) || (await job.call(imagesPull, { ...input, sources }, { quiet: true })).ok;
}
