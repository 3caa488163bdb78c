import { readFileSync } from "node:fs";
import * as z from "zod";
import evaluate from "../../../commands/evaluate.ts";
import { readPlan } from "../../../comparison/plan.ts";
import type { Host } from "../../../core/host.ts";
import { fail } from "../../../core/problems.ts";
import { removeAbandonedPlaintext } from "../../../lockbox/private-folder.ts";
import { problem } from "../codes.ts";
import { defineAction } from "../define.ts";
import { callAndUpload, evidenceInputs, evidenceOutputs, runArtifactName } from "../evidence.ts";
import { downloadParts, expectedDigests, partNamesOf } from "../frozen-parts.ts";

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
    ledger: shape.ledger.default("ledger.jsonl").describe("The ledger's file name on its branch."),
    ledger_branch: z.string().default("benchlock-ledger").describe("The branch that `seal --ledger-branch` wrote to."),
    ledger_file: z.string().optional().describe("A ledger on a disk that outlives the job, in place of the branch."),
    token: z.string().optional().describe("Pushes to the ledger's branch, so it needs `contents: write`."),
  }),
  expressions: { token: "${{ github.token }}" },
  outputs: {
    ...evidenceOutputs,
    verdict: "`PASS` or `FAIL`, when the plan has a gate.",
    "ledger-head": "The digest of the ledger's last entry.",
    "openings-left": "What is left of the truth set's budget.",
    reused: "`true` when the ledger held the result, and nothing was opened.",
  },
  startsTools: true,
  async run({ artifacts, ledger_file, token, ...input }, step) {
    refusePullRequest(step.host);
    const plan = readPlan(input.plan).value;
    const given = {
      ...input,
      frozen: input.frozen ?? (await downloadParts(step, plan, artifacts)),
      expect: input.expect === undefined ? undefined : expectedDigests(input.expect, artifacts ?? partNamesOf(plan)),
      ...(ledger_file && { ledger: ledger_file, ledger_branch: undefined }),
    };
    const command = { ...evaluate, run: (parsed: never, host: Host) => evaluate.run(parsed, withToken(host, token)) };
    const { output } = await callAndUpload(step, command, given, ({ run_id }) => runArtifactName(run_id));
    const { ledger, gate } = evaluate.output.partial().parse(output ?? {});
    step.output("verdict", gate?.verdict);
    step.output("ledger-head", ledger?.head);
    step.output("openings-left", ledger && Math.max(0, ledger.max_openings - ledger.openings));
    step.output("reused", ledger?.reused);
  },
  cleanUp: (host) => void removeAbandonedPlaintext(host),
});

/** Whoever opens a pull request chooses its code, and must not be able to spend openings or reach the key. */
function refusePullRequest({ env }: Host): void {
  const event = env.GITHUB_EVENT_PATH ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8")) : {};
  const triggers = [env.GITHUB_EVENT_NAME, event.workflow_run?.event, event.issue?.pull_request && "pull_request"];
  if (!triggers.some((name) => /^(pull_request|merge_group)/.test(name ?? ""))) return;
  const hint = "Run it on `schedule` or `workflow_dispatch`. Gate pull requests on a development truth set.";
  fail(problem("pull_request_refused", "A lockbox is never opened for a pull request.", { hint }));
}

/** The token goes to git alone, for GitHub's own address, and is never written to the checkout. */
function withToken(host: Host, token?: string): Host {
  if (!token) return host;
  const key = `http.${host.env.GITHUB_SERVER_URL ?? "https://github.com"}/.extraheader`;
  const env = {
    GIT_CONFIG_COUNT: "2",
    // An empty value drops a header that the checkout kept, since two would be refused.
    ...{ GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: "" },
    ...{ GIT_CONFIG_KEY_1: key, GIT_CONFIG_VALUE_1: `Authorization: Basic ${btoa(`x-access-token:${token}`)}` },
  };
  return { ...host, git: (args, options) => host.git(args, { ...options, env: { ...env, ...options?.env } }) };
}
