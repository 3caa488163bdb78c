import { readFileSync } from "node:fs";
import { errorCode } from "./errors.ts";

/** Names one Linux process for good, as `boot/pid/start`: a reused process ID gives another identity. */
export function processIdentity(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command name may hold spaces and brackets, so fields are counted from its end.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return state === "Z" ? undefined : `${boot}/${pid}/${fields[18]}`;
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ESRCH") return undefined;
    throw error;
  }
}

/** The process ID behind an identity, while that very process still runs. */
export function livingPid(identity: string): number | undefined {
  const pid = Number(identity.split("/")[1]);
  return processIdentity(pid) === identity ? pid : undefined;
}
