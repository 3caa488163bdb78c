import * as z from "zod";
import gate from "../../../commands/comparison/gate.ts";
import history from "../../../commands/comparison/history.ts";
import { fail, gather } from "../../../core/problems.ts";
import { findEvidence } from "../../../evidence/find.ts";
import { readSigningKey } from "../../../evidence/signing-keys.ts";
import { appendRuns, HISTORY_BRANCH, historyStore } from "../../../gate/history/branch.ts";
import { recordOf } from "../../../gate/history/record.ts";
import { readScoredRun } from "../../../gate/scored-run.ts";
import { problem } from "../codes.ts";
import { defineAction } from "../define.ts";
import { evidenceFolder, sourceInputs } from "../evidence.ts";
import { withGitToken, withToken } from "../git.ts";
import { recordedJob } from "../recorded-baseline.ts";

/** Every other event can run a pull request's code, or be started by one. */
const EVENTS = ["push", "schedule", "workflow_dispatch"];

export default defineAction({
  description: "Append a run's aggregate scores to a branch, so that its history and baseline outlive its artifact",
  input: z.strictObject({
    ...sourceInputs,
    expect: gate.input.shape.expect,
    branch: z.string().min(1).default(HISTORY_BRANCH).describe("The branch that holds the history."),
    sign_key: z
      .string()
      .optional()
      .describe("An Ed25519 or P-256 private key, from a secret. Only a line that it signed can be a baseline."),
    token: z.string().optional().describe("Pushes to the branch (`contents: write`)."),
    out: z.string().optional().describe("A new folder for the history's page. The default is a temporary one."),
  }),
  outputs: { recorded: "How many runs were added.", out: "The folder that holds `history.html` and `history.json`." },
  async run(input, job) {
    const { GITHUB_EVENT_NAME: event = "", GITHUB_SHA: commit } = job.host.env;
    if (!EVENTS.includes(event)) {
      const hint = "Give the job `if: github.event_name == 'push'`.";
      fail(problem("history_refused", `A run for \`${event}\` may not write the history.`, { hint }));
    }
    const key = input.sign_key === undefined ? undefined : readSigningKey(input.sign_key);
    const folders = findEvidence([await evidenceFolder(job, input)]);
    const runs = (await gather(folders.map((dir) => readScoredRun(job.host, dir, input.expect)))).map(recordOf);
    if (runs.some(({ provenance }) => !commit || provenance?.commit !== commit)) {
      const hint = "Record the evidence of this workflow run, and give actions/checkout no `ref`.";
      fail(problem("history_refused", "The evidence is not of the commit that this workflow runs on.", { hint }));
    }
    const host = withToken(job.host, input.token);
    const records = runs.map((run) => ({ ...run, job: recordedJob(run.run_id, input.artifact) }));
    job.output("recorded", await appendRuns(host, historyStore(host, ".", input.branch), records, key));
    await job.call(withGitToken(history, input.token), {
      branch: [input.branch],
      out: input.out ?? job.tempPath("history"),
    });
  },
});
