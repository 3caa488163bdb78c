import * as z from "zod";
import { errorCode } from "../../core/errors.ts";
import { livingPid, processIdentity } from "../../core/process-identity.ts";

/** A process whose end interrupts a mission. Only Linux has an identity that outlasts the reuse of an ID. */
export const holderSchema = z.object({ pid: z.int().positive(), identity: z.string().optional() });

export type Holder = z.output<typeof holderSchema>;

export function thisHolder(): Holder {
  return { pid: process.pid, identity: processIdentity(process.pid) };
}

export function holderLives({ pid, identity }: Holder): boolean {
  if (identity) return livingPid(identity) !== undefined;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
