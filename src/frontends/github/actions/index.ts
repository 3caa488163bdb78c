import type { Action } from "../define.ts";

/** The action at the repository's root. Every other one has a folder of its name under `actions/`. */
export const ROOT_ACTION = "benchlock";

/** Every action. `npm run generate` writes each one's `action.yml` and stub. */
export const ACTIONS: Record<string, () => Promise<{ default: Action }>> = {
  setup: () => import("./setup.ts"),

  // Comparisons
  [ROOT_ACTION]: () => import("./root.ts"),
  validate: () => import("./validate.ts"),
  "dry-run": () => import("./dry-run.ts"),
  execute: () => import("./execute.ts"),
  verify: () => import("./verify.ts"),
  gate: () => import("./gate.ts"),
  "pr-gate": () => import("./pr-gate.ts"),
  history: () => import("./history.ts"),

  // The lockbox
  freeze: () => import("./freeze.ts"),
  evaluate: () => import("./evaluate.ts"),

  // WDL tests
  "wdl-check": () => import("./wdl-check.ts"),
  "fixture-test": () => import("./fixture-test.ts"),

  // Approved runs
  "wdl-plan": () => import("./wdl-plan.ts"),
  "wdl-run": () => import("./wdl-run.ts"),

  // Authoring
  center: () => import("./center.ts"),
};
