import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { CONTROLS, type Control, type Driver, isRoot } from "./driver.ts";
import type { DriverName } from "./drivers/names.ts";

const CGROUPS =
  "Use Docker or Podman on cgroup v2; rootless Podman needs a systemd user session, with the cpu, memory and pids controllers delegated.";

/** How to get each control that a working sandbox can lack. */
export const REMEDIES: Partial<Record<Control, string>> = {
  tmpfs_limit: "Use Docker, Podman or bubblewrap.",
  seccomp: "Use Docker or Podman with its default seccomp profile.",
  apparmor: "Use Docker, or Podman as root, on a kernel with AppArmor enabled.",
  cpu_limit: CGROUPS,
  memory_limit: CGROUPS,
  swap_limit: CGROUPS,
  process_limit: CGROUPS,
  cgroup_v2: "Use Docker or Podman, and boot with systemd.unified_cgroup_hierarchy=1.",
  non_root_controller: "Run benchlock as an ordinary user.",
};

export function controlsOf({ enforces }: Driver): Control[] {
  return isRoot() ? [...enforces] : [...enforces, "non_root_controller"];
}

/** The strict profile demands every control. */
export function requireStrict(driver: DriverName, enforced: readonly Control[]): void {
  const absent = CONTROLS.filter((control) => !enforced.includes(control));
  if (absent.length === 0) return;
  const hint = [...new Set(absent.flatMap((control) => REMEDIES[control] ?? [])), "Or use --profile standard."].join(
    " ",
  );
  fail(
    problem("profile_unmet", `The strict profile demands what \`${driver}\` lacks here: ${absent.join(", ")}.`, {
      hint,
    }),
  );
}
