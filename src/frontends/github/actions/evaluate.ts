import * as z from "zod";
import evaluate from "../../../commands/lockbox/evaluate.ts";
import { readPlan } from "../../../comparison/plan/read.ts";
import type { Host } from "../../../core/host.ts";
import { fail } from "../../../core/problems.ts";
import { removeAbandonedPlaintext } from "../../../lockbox/private-folder.ts";
import { problem } from "../codes.ts";
import { defineAction } from "../define.ts";
import { eventPayload, isPullRequestEvent } from "../event.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";
import { downloadParts, expectedDigests, partNamesOf } from "../frozen-parts.ts";
import { gateInputs, gateOutputs, publishReports } from "../gating.ts";
import { withGitToken } from "../git.ts";

const { shape } = evaluate.input;

export default defineAction({
  description: evaluate.summary,
  input: evaluate.input.extend({
    ...evidenceInputs,
    frozen: shape.frozen.optional().describe("Folders that hold the frozen parts, in place of artifacts."),
    artifacts: z
      .array(z.string())
      .optional()
      .describe("The parts' artifacts. The default is those that `freeze` uploaded."),
    expect: z.string().optional().describe("Text that holds every part's digest, or every `part` output of `freeze`."),
    report: gateInputs.report,
    ledger: shape.ledger.default("ledger.jsonl").describe("The ledger's file name on its branch."),
    ledger_branch: z.string().default("benchlock-ledger").describe("The branch that `seal --ledger-branch` wrote to."),
    ledger_file: z.string().optional().describe("A ledger on a disk that outlives the job, in place of the branch."),
    token: z.string().optional().describe("Pushes to the ledger's branch, so it needs `contents: write`."),
  }),
  outputs: {
    ...evidenceOutputs,
    verdict: "`PASS` or `FAIL`, when the plan has a gate.",
    report: gateOutputs.report,
    "ledger-head": "The digest of the ledger's last entry.",
    "openings-left": "What is left of the truth set's budget.",
    reused: "`true` when the ledger held the result, and the truth stayed sealed.",
  },
  startsTools: true,
  // It never runs for a pull request, so it has no use for a base commit's settings.
  readsSettings: () => false,
  async run({ artifacts, ledger_file, token, ...input }, job) {
    refusePullRequest(job.host);
    const plan = readPlan(input.plan).value;
    const given = {
      ...input,
      report: input.report ?? job.tempPath("report"),
      frozen: input.frozen ?? (await downloadParts(job, plan, artifacts)),
      expect: input.expect === undefined ? undefined : expectedDigests(input.expect, artifacts ?? partNamesOf(plan)),
      ...(ledger_file && { ledger: ledger_file, ledger_branch: undefined }),
    };

    const { output } = await callAndUpload(job, withGitToken(evaluate, token), given);
    const { ledger, gate, report } = evaluate.output.partial().parse(output ?? {});
    job.output("verdict", gate?.verdict);
    job.output("ledger-head", ledger?.head);
    job.output("openings-left", ledger && Math.max(0, ledger.max_openings - ledger.openings));
    job.output("reused", ledger?.reused);
    if (report) await publishReports(job, report, input.artifact_name ?? runArtifactName(plan.run_id), input);
  },
  cleanUp: async (host) => void (await removeAbandonedPlaintext(host)),
});

/** Whoever opens a pull request chooses its code, and must not be able to spend openings or reach the key. */
function refusePullRequest(host: Host): void {
  const event = eventPayload(host);
  const triggers = [host.env.GITHUB_EVENT_NAME, event.workflow_run?.event, event.issue?.pull_request && "pull_request"];
  if (!triggers.some(isPullRequestEvent)) return;
  const hint = "Run it on `schedule` or `workflow_dispatch`. Gate pull requests on a development truth set.";
  fail(problem("pull_request_refused", "A lockbox is never opened for a pull request.", { hint }));
}
