import { RESERVED_NAMES } from "../evidence/manifest.ts";

/** Where benchlock itself writes in a comparison's evidence. Declared outputs may go anywhere else. */
export const LAYOUT = {
  plan: "plan.json",
  versionLogs: "logs/versions",
  callerLogs: "logs/callers",
  evaluatorLogs: "logs/evaluations",
  slotCallsets: "slots",
} as const;

export const RESERVED_PATHS: readonly string[] = [...RESERVED_NAMES, ...Object.values(LAYOUT)];
