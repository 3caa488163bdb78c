import { setTimeout as sleep } from "node:timers/promises";
import { fail } from "../../core/problems.ts";
import type { SlurmClient } from "./client.ts";
import { rejected } from "./job-end.ts";
import type { JobFolder } from "./job-folder.ts";
import { slurmLost } from "./queue.ts";

const QUEUE_FULL = /MaxSubmit|GrpSubmit|temporarily (unable|unavailable)/;
const CONTROLLER_AWAY =
  /Unable to contact|timed out|Zero Bytes|Connection re|Transport endpoint|standby mode|onnection failure|Unexpected message/;
const LONGEST_PAUSE_MS = 30_000;

export interface Submission {
  label: string;
  options: readonly string[];
  /** Makes a folder with the order in it, and the script that carries it out. */
  prepare(): { folder: JobFolder; script: string };
  controllerWaitSeconds: number;
  signal: AbortSignal;
}

/** Waits out a full queue for as long as it takes, and an absent controller for a while. */
export async function submit(client: SlurmClient, submission: Submission): Promise<{ id: string; folder: JobFolder }> {
  const { label, options, prepare, controllerWaitSeconds, signal } = submission;
  let answeredAt = performance.now();
  for (let pause = 500; ; pause = Math.min(LONGEST_PAUSE_MS, 2 * pause)) {
    signal.throwIfAborted();
    const { folder, script } = prepare();
    const { id, complaint = "" } = await client.submit(options, script, signal);
    if (id) return { id, folder };
    // The controller may have taken the job and failed only to say so. Then it is running already, or never will.
    const claimant = folder.claim("nobody");
    if (claimant) return { id: claimant, folder };
    signal.throwIfAborted();
    if (QUEUE_FULL.test(complaint)) answeredAt = performance.now();
    else if (!CONTROLLER_AWAY.test(complaint)) fail(rejected(label, complaint));
    else if (performance.now() - answeredAt > controllerWaitSeconds * 1000) throw slurmLost(complaint);
    await sleep(pause, undefined, { signal });
  }
}
