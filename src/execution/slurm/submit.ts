import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import type { Step } from "../../isolation/spec.ts";
import type { LocalSandbox } from "../local.ts";
import type { SlurmClient } from "./client.ts";
import { inputsOf } from "./file-views.ts";
import { rejected } from "./job-end.ts";
import { JobFolder, type Order, writeWhole } from "./job-folder.ts";
import { jobScript, sbatchOptions } from "./job-request.ts";
import { type Queue, slurmLost } from "./queue.ts";
import type { SlurmSettings } from "./settings.ts";

const QUEUE_FULL = /MaxSubmit|GrpSubmit|temporarily (unable|unavailable)/;
const CONTROLLER_AWAY =
  /Unable to contact|timed out|Zero Bytes|Connection re|Transport endpoint|standby mode|onnection failure|Unexpected message/;
const LONGEST_PAUSE_MS = 30_000;
/** Where a node finds the sandbox's programs and their stores. They are no part of the job's environment, or a tool's. */
const DRIVER_VARIABLES = /^(PATH|HOME|DOCKER_HOST|CONTAINERS_\w+|XDG_(CONFIG|DATA)_HOME)$/;

/** What the jobs of one run share. */
export interface Cluster {
  host: Host;
  local: LocalSandbox;
  client: SlurmClient;
  queue: Queue;
  settings: SlurmSettings;
  longestMinutes: number;
  proofs: Order["proofs"];
  oneSbatch: LimitFunction;
}

/** Waits out a full queue for as long as it takes, and an absent controller for a while. */
export async function submit(cluster: Cluster, step: Step, signal: AbortSignal) {
  const { host, local, client, settings, longestMinutes } = cluster;
  const [order, options] = [orderOf(cluster, step), sbatchOptions(step, settings, longestMinutes)];
  let answeredAt = performance.now();
  for (let pause = 500; ; pause = Math.min(LONGEST_PAUSE_MS, 2 * pause)) {
    signal.throwIfAborted();
    const folder = new JobFolder(mkdtempSync(join(local.folder, "job-")));
    writeWhole(folder.orderFile, order);
    const script = jobScript(host.entry, folder, settings.file_wait_seconds);
    const { id: given, complaint = "" } = await client.submit(options, script, signal);
    // The controller may have taken the job and failed only to say so. Then it is running already, or never will.
    const id = given ?? folder.claim("nobody");
    if (id) return { id, folder };
    signal.throwIfAborted();
    if (QUEUE_FULL.test(complaint)) answeredAt = performance.now();
    else if (!CONTROLLER_AWAY.test(complaint)) fail(rejected(step.label, complaint));
    else if (performance.now() - answeredAt > settings.controller_wait_seconds * 1000) throw slurmLost(complaint);
    await sleep(pause, undefined, { signal });
  }
}

function orderOf({ host, local, settings, proofs }: Cluster, { signal, ...step }: Step): Order {
  const env = Object.fromEntries(Object.entries(host.env).filter(([name]) => DRIVER_VARIABLES.test(name)));
  // A job's memory is what its step asked for, with no room for files.
  const writable = step.writable.map((mount) => ({ ...mount, backing: "disk" as const }));
  return {
    step: { ...step, writable, relay: false },
    request: local.request,
    host: { owner: host.owner, token: host.token, env },
    inputs: inputsOf(step),
    proofs,
    fileWaitSeconds: settings.file_wait_seconds,
  };
}
