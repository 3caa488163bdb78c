import { setMaxListeners } from "node:events";
import { existsSync, readlinkSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { livingPid, processIdentity } from "../../core/process-identity.ts";
import { CANCEL_REQUEST, RECORD, type RunRecord } from "./record.ts";

export const POLL_MS = 200;
const HEARTBEAT_MS = 10_000;
/** Far longer than a heartbeat, to allow for clocks that differ and for a network disk's attribute cache. */
export const SILENCE_MS = 10 * 60_000;

/** Linux only, as runs are. */
export function thisProcess(token: string): RunRecord["process"] {
  return { machine: thisMachine(), identity: processIdentity(process.pid) ?? "", token };
}

function thisMachine(): string {
  const boot = processIdentity(process.pid)?.split("/")[0];
  return boot ? `${boot}/${readlinkSync("/proc/self/ns/pid")}` : "";
}

/** A runs root may be shared. A process on another machine cannot be looked up, so its heartbeat speaks for it. */
export function isAlive(folder: string, { machine, identity }: RunRecord["process"]): boolean {
  if (machine === thisMachine()) return livingPid(identity) !== undefined;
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
