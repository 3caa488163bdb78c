import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import * as z from "zod";
import { errorCode } from "../core/errors.ts";
import { livingPid, processIdentity } from "../core/process-identity.ts";

/** Names a process among all that may share a folder: those of other users, containers and machines. */
export const ownerSchema = z.object({
  pid: z.int().positive().optional(),
  /** Only Linux has one. It outlasts the reuse of `pid`. */
  identity: z.string().optional(),
  machine: z.string().optional(),
  pid_namespace: z.string().optional(),
  uid: z.int().optional(),
});
export type Owner = z.output<typeof ownerSchema>;

export function thisOwner(): Owner {
  const identity = processIdentity(process.pid);
  const pid_namespace = identity && readlinkSync("/proc/self/ns/pid");
  return { pid: process.pid, identity, machine: hostname(), pid_namespace, uid: process.getuid?.() };
}

export const bootOf = ({ identity }: Owner): string | undefined => identity?.split("/")[0];

/** A process that cannot be seen from here is `unknown`, and what it owns is left alone. */
export function livenessOf(owner: Owner): "alive" | "dead" | "unknown" {
  const here = thisOwner();
  const differs = (fact: keyof Owner) => owner[fact] !== undefined && owner[fact] !== here[fact];
  if (!owner.identity) return !owner.pid || differs("machine") ? "unknown" : isInUse(owner.pid) ? "alive" : "dead";
  // The nodes of a cluster share folders, so another boot may be another machine's, and still going.
  if (bootOf(owner) !== bootOf(here)) return owner.machine === here.machine ? "dead" : "unknown";
  // `/proc` may hide other users' processes from all but root.
  if (differs("pid_namespace") || (differs("uid") && here.uid !== 0)) return "unknown";
  return livingPid(owner.identity) ? "alive" : "dead";
}

function isInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}
