import { setMaxListeners } from "node:events";
import { existsSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { bootOf, livenessOf, thisOwner } from "../../execution/owner.ts";
import { CANCEL_REQUEST, RECORD, type RunRecord } from "./record.ts";

export const POLL_MS = 200;
const HEARTBEAT_MS = 10_000;
/** Far longer than a heartbeat, to allow for clocks that differ and for a network disk's attribute cache. */
export const SILENCE_MS = 10 * 60_000;

/** Linux only, as runs are. */
export function thisProcess(token: string): RunRecord["process"] {
  const owner = thisOwner();
  return { machine: `${bootOf(owner)}/${owner.pid_namespace}`, identity: owner.identity ?? "", token };
}

/** A runs root may be shared. A process on another machine cannot be looked up, so its heartbeat speaks for it. */
export function isAlive(folder: string, { machine, identity }: RunRecord["process"]): boolean {
  const liveness = livenessOf({ identity, pid_namespace: machine.split("/")[1] });
  if (liveness !== "unknown") return liveness === "alive";
  return Date.now() - statSync(join(folder, RECORD)).mtimeMs < SILENCE_MS;
}

/** Keeps a run's heartbeat, and aborts the signal when the caller's is aborted or `runs cancel` asks. */
export function attend(folder: string, caller: AbortSignal): { signal: AbortSignal; leave(): void } {
  const cancellation = new AbortController();
  const signal = AbortSignal.any([caller, cancellation.signal]);
  setMaxListeners(0, signal);
  const timers = [
    setInterval(() => existsSync(join(folder, CANCEL_REQUEST)) && cancellation.abort(), POLL_MS),
    setInterval(() => {
      try {
        utimesSync(join(folder, RECORD), new Date(), new Date());
      } catch {
        // A disk that is failing stops the run itself, with a better message than this could give.
      }
    }, HEARTBEAT_MS),
  ];
  return { signal, leave: () => timers.forEach(clearInterval) };
}
