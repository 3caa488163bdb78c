import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "../core/errors.ts";
import { processIdentity } from "../core/process-identity.ts";
import { isAbandoned } from "../isolation/engine/labels.ts";

const pidNamespace = () => (process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : "");

/** Names this process among all that may share a temporary folder: those of other containers and other machines. */
export function describeOwner(): string {
  return [processIdentity(process.pid) ?? process.pid, hostname(), pidNamespace()].join("\n");
}

/** Whether the process that `describeOwner` named is known to be dead. One that cannot be seen from here is not. */
export function ownerIsGone(owner: string): boolean {
  const [identity = "", machine = "", namespace = pidNamespace()] = owner.split("\n");
  // Systems other than Linux know a process by its number alone.
  if (/^\d+$/.test(identity)) return machine === hostname() && !isInUse(Number(identity));
  return isAbandoned({
    "benchlock.process": identity,
    "benchlock.machine": machine,
    "benchlock.pid-namespace": namespace,
    "benchlock.uid": String(process.getuid?.()),
  });
}

function isInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}
