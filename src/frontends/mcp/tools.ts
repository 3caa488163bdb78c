/** How one command is shown to an agent. Whatever is not named here, command or field, an agent cannot reach. */
export interface Exposure {
  command: string;
  /** Fields that are taken as they are. None may be a host path, or choose a policy. */
  values?: readonly string[];
  /** Those of the values that the CLI lets a person leave out, and an agent may not. */
  required?: readonly string[];
  /** Fields that hold paths in the workspace. A source may also be an `id@version`. */
  paths?: Readonly<Record<string, "source" | "fixture">>;
  /** A field that names a JSON file. The agent gives its content. */
  document?: string;
  /** Values that the tool always has. */
  fixed?: Readonly<Record<string, unknown>>;
  /**
   * `reads` changes nothing. `plans` keeps its plan for a person to read. `granted` gets its `approve` only by spending
   * that person's grant. `changes` stays within a mission, or stops something.
   */
  effect: "reads" | "plans" | "granted" | "changes";
  /** The server chooses where its evidence is kept. */
  keepsEvidence?: true;
  /** In place of the command's summary. */
  summary?: string;
}

const revision = ["draft_id", "revision", "expect_digest"];
const content = ["mission", "files", "entrypoint"];
const terms = [
  "objective",
  "draft",
  "max_actions",
  "max_failures",
  "max_repeats",
  "max_seconds",
  "max_tests",
  "allow_image",
];
const fixtures = { fixtures: "fixture" } as const;
const run = { paths: { bundle: "source" }, document: "inputs" } as const;

export const TOOLS: Record<string, Exposure> = {
  bundle_list: { command: "bundle list", values: ["words"], effect: "reads" },
  bundle_show: { command: "bundle show", values: ["sources"], paths: { bundle: "source" }, effect: "reads" },

  wdl_check: { command: "wdl check", values: ["strict", "suppress"], paths: { sources: "source" }, effect: "reads" },
  wdl_graph: { command: "wdl graph", values: ["format"], paths: { source: "source" }, effect: "reads" },

  mission_plan: { command: "mission plan", values: terms, paths: fixtures, effect: "plans" },
  mission_start: { command: "mission start", values: terms, paths: fixtures, effect: "granted" },
  mission_show: { command: "mission show", values: ["mission"], effect: "reads" },
  mission_list: { command: "mission list", effect: "reads" },
  mission_cancel: { command: "mission cancel", values: ["mission"], effect: "changes" },

  // Outside a mission, no budget would bind these three.
  draft_create: { command: "draft create", values: [...content, "name"], required: ["mission"], effect: "changes" },
  draft_update: {
    command: "draft update",
    values: ["draft_id", "expect_revision", "expect_digest", ...content, "remove"],
    required: ["mission"],
    effect: "changes",
  },
  draft_validate: {
    command: "draft validate",
    values: [...revision, "mission"],
    required: ["mission"],
    effect: "changes",
  },
  draft_show: { command: "draft show", values: [...revision, "sources", "file"], effect: "reads" },
  draft_list: { command: "draft list", effect: "reads" },
  draft_graph: { command: "draft graph", values: [...revision, "format"], effect: "reads" },

  mission_test: {
    command: "draft test",
    summary: "Run a mission's own fixtures on its last valid revision, as one of its tests; it needs no further grant",
    values: ["mission"],
    paths: fixtures,
    effect: "changes",
  },
  draft_test_plan: {
    command: "draft test",
    summary: "Plan a fixture test of a mission's ready revision; nothing runs",
    values: ["mission", "filter"],
    paths: fixtures,
    fixed: { plan: true },
    effect: "plans",
  },
  draft_test: {
    command: "draft test",
    summary: "Run fixtures on a mission's ready revision",
    values: ["mission", "filter"],
    paths: fixtures,
    effect: "granted",
  },
  wdl_test_plan: {
    command: "wdl test",
    summary: "Plan fixture tests of the WDL in the workspace; nothing runs",
    values: ["filter"],
    paths: fixtures,
    fixed: { plan: true },
    effect: "plans",
  },
  wdl_test: { command: "wdl test", values: ["filter"], paths: fixtures, effect: "granted", keepsEvidence: true },

  wdl_preflight: { command: "wdl preflight", ...run, effect: "reads" },
  wdl_plan: { command: "wdl plan", ...run, effect: "plans" },
  wdl_run: { command: "wdl run", ...run, effect: "granted" },
  runs_list: { command: "runs list", values: ["status", "limit"], effect: "reads" },
  runs_show: { command: "runs show", values: ["run"], effect: "reads" },
  runs_cancel: { command: "runs cancel", values: ["run"], effect: "changes" },
};

/** Set once by whoever starts the server, and given to each command that has them. */
export const OPERATOR_FIELDS = ["config", "store", "owner", "isolation", "executor", "profile"] as const;
