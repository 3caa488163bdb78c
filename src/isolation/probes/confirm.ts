import { GiB, MiB } from "../../core/limits.ts";
import { CPU_PERIOD, DEFAULT_LIMITS } from "../defaults.ts";
import type { Control } from "../driver.ts";
import type { Limits } from "../spec.ts";
import { type Sight, statusField } from "./judge.ts";

export const PROBE_LIMITS: Limits = {
  ...DEFAULT_LIMITS,
  wall_seconds: 120,
  log_bytes: MiB,
  output_bytes: MiB,
  scratch_bytes: MiB,
  cpus: 1,
  memory_bytes: GiB,
  // Below what an engine or systemd sets unasked, so that a default is not taken for this limit.
  processes: 256,
};

/** The most that each cgroup file may allow. In cgroup v1, the one for swap counts memory too. */
const CEILINGS: Partial<Record<Control, number>> = {
  cpu_limit: PROBE_LIMITS.cpus * CPU_PERIOD,
  memory_limit: PROBE_LIMITS.memory_bytes,
  swap_limit: PROBE_LIMITS.memory_bytes,
  process_limit: PROBE_LIMITS.processes,
};

/** An engine can accept these controls and then drop them, so the kernel must show them on the probe's own process. */
export function isConfirmed(control: Control, sight: Sight): boolean {
  if (control === "seccomp") return statusField(sight, "Seccomp") === "2";
  if (control === "apparmor") return sight.securityLabel.includes("(enforce)");
  const ceiling = CEILINGS[control];
  // No limit reads as `max`, as -1 or as a huge number.
  return ceiling === undefined || Number(/^\d+/.exec(sight.limits[control] ?? "")?.[0]) <= ceiling;
}
