import type { Command } from "./define.ts";

/** Every command by its name, in the order of `--help`. Each loads only when it is called. */
export const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  // Comparisons
  compare: () => import("./comparison/compare.ts"),
  init: () => import("./comparison/init.ts"),
  pin: () => import("./comparison/pin.ts"),
  inputs: () => import("./comparison/inputs.ts"),
  validate: () => import("./comparison/validate.ts"),
  "dry-run": () => import("./comparison/dry-run.ts"),
  execute: () => import("./comparison/execute.ts"),
  "external-validate": () => import("./comparison/external-validate.ts"),
  verify: () => import("./evidence/verify.ts"),
  regions: () => import("./comparison/regions.ts"),

  // Scores
  score: () => import("./comparison/score.ts"),
  gate: () => import("./comparison/gate.ts"),
  history: () => import("./comparison/history.ts"),

  // The lockbox
  seal: () => import("./lockbox/seal.ts"),
  freeze: () => import("./lockbox/freeze.ts"),
  evaluate: () => import("./lockbox/evaluate.ts"),

  // WDL checks and tests
  "wdl check": () => import("./wdl/check.ts"),
  "wdl test": () => import("./wdl/test.ts"),
  "wdl graph": () => import("./wdl/graph.ts"),

  // Bundles and approved runs
  "wdl preflight": () => import("./wdl/preflight.ts"),
  "wdl plan": () => import("./wdl/plan.ts"),
  "wdl run": () => import("./wdl/run.ts"),
  "bundle init": () => import("./bundle/init.ts"),
  "bundle list": () => import("./bundle/list.ts"),
  "bundle show": () => import("./bundle/show.ts"),
  "bundle install": () => import("./bundle/install.ts"),
  "bundle promote": () => import("./bundle/promote.ts"),
  "runs list": () => import("./runs/list.ts"),
  "runs show": () => import("./runs/show.ts"),
  "runs logs": () => import("./runs/logs.ts"),
  "runs cancel": () => import("./runs/cancel.ts"),
  "runs prune": () => import("./runs/prune.ts"),

  // Authoring
  "draft create": () => import("./draft/create.ts"),
  "draft update": () => import("./draft/update.ts"),
  "draft show": () => import("./draft/show.ts"),
  "draft list": () => import("./draft/list.ts"),
  "draft validate": () => import("./draft/validate.ts"),
  "draft graph": () => import("./draft/graph.ts"),
  "draft export": () => import("./draft/export.ts"),
  "draft test": () => import("./draft/test.ts"),
  "mission plan": () => import("./mission/plan.ts"),
  "mission start": () => import("./mission/start.ts"),
  "mission run": () => import("./mission/run.ts"),
  "mission show": () => import("./mission/show.ts"),
  "mission list": () => import("./mission/list.ts"),
  "mission cancel": () => import("./mission/cancel.ts"),
  approve: () => import("./wdl/approve.ts"),
  mcp: () => import("./draft/mcp.ts"),
  center: () => import("./site/center.ts"),

  // The machine
  "images lock": () => import("./images/lock.ts"),
  "images pull": () => import("./images/pull.ts"),
  doctor: () => import("./machine/doctor.ts"),
  cleanup: () => import("./machine/cleanup.ts"),
};

/** What `--help` says of the first word of two-word commands. */
export const GROUPS: Record<string, string> = {
  wdl: "Check, draw, test, plan and run WDL",
  bundle: "Make, find, install and promote WDL bundles",
  runs: "List, inspect, cancel and prune approved runs",
  draft: "Keep revisions of WDL that is being written",
  mission: "Repair a draft within approved budgets",
  images: "Pin and fetch container images",
};

/** Commands that mostly read large files. A thread for them starts while their own code loads. */
export const THREADED = new Set(["compare", "dry-run", "execute", "verify", "regions", "score", "history"]);
