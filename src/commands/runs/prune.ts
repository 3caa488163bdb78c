import * as z from "zod";
import { requireApproved } from "../../core/approval.ts";
import { digestSchema } from "../../core/schemas.ts";
import { formatBytes, plural } from "../../core/text.ts";
import { facts } from "../../report/model.ts";
import { numeric, table } from "../../report/table.ts";
import { listRuns, openRunsRoot } from "../../wdl/runs/history.ts";
import { expired, planPruning, prune, prunedRunSchema } from "../../wdl/runs/prune.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { asOwner, historyOptions } from "./options.ts";

const DEFAULT_DAYS = 30;

export default defineCommand({
  summary: "Plan the removal of finished runs; with that plan's digest, remove them",
  input: z.strictObject({
    older_than: described(
      z.number().nonnegative().optional(),
      "DAYS",
      `Only runs that ended at least this long ago. With neither this nor \`keep\`, ${DEFAULT_DAYS}.`,
    ),
    keep: described(z.int().nonnegative().optional(), "N", "Keep this many of the newest finished runs."),
    approve: described(digestSchema.optional(), "DIGEST", "The digest that the same call printed without it."),
    ...historyOptions,
  }),
  output: z.object({ plan_digest: digestSchema, runs: z.array(prunedRunSchema), bytes: z.int(), pruned: z.boolean() }),
  async run({ older_than, keep, approve, ...input }, caller) {
    const host = asOwner(caller, input);
    const root = openRunsRoot(loadSettings(input.config));
    const { runs, problems } = await listRuns(host, root);
    const retention = { keep: keep ?? 0, olderThanDays: older_than ?? (keep === undefined ? DEFAULT_DAYS : 0) };
    const plan = planPruning(host.owner, expired(runs, retention, Date.now()));
    if (approve) {
      requireApproved(plan.digest, approve);
      prune(root, plan);
    }
    const bytes = plan.runs.reduce((sum, run) => sum + run.bytes, 0);
    return { plan_digest: plan.digest, runs: plan.runs, bytes, pruned: Boolean(approve), warnings: problems };
  },
  view: ({ plan_digest, runs, bytes, pruned }) => ({
    outcome: pruned ? "pass" : "neutral",
    title: `${pruned ? "Removed" : "Would remove"} ${plural(runs.length, "run")}, ${formatBytes(bytes)}`,
    blocks: [
      table("", runs, {
        Run: (it) => it.id,
        Status: (it) => it.status,
        Bundle: (it) => it.bundle,
        Size: numeric((it) => formatBytes(it.bytes)),
      }),
      ...(pruned || runs.length === 0 ? [] : [facts({ "To remove them, add": `--approve ${plan_digest}` })]),
    ],
  }),
});
