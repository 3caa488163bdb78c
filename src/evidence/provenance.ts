import * as z from "zod";
import type { Host } from "../core/host.ts";

const commitSchema = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);
/** Pages link to these, so they hold no credentials, query or other scheme. */
const addressSchema = z.string().regex(/^https?:\/\/[\w.-]+(?::\d+)?(?:\/[\w.-]+)+$/);

export const provenanceSchema = z.object({
  started_at: z.iso.datetime(),
  finished_at: z.iso.datetime(),
  commit: commitSchema.optional().describe("Of the checkout in which the command ran."),
  clean: z.boolean().optional().describe("Whether every tracked file was as that commit has it."),
  repository: addressSchema.optional().describe("The repository's web address, in GitHub Actions."),
  ci_run: addressSchema.optional().describe("The workflow run's web address, in GitHub Actions."),
});

export type Provenance = z.output<typeof provenanceSchema>;
export type Origin = Omit<Provenance, "started_at" | "finished_at">;

/** Where a run comes from, as far as that is known. Nothing here can fail a run. */
export async function originOf(host: Host): Promise<Origin> {
  return { ...workflowRun(host.env), ...(await checkout(host)) };
}

async function checkout(host: Host): Promise<Origin> {
  // Untracked files do not count: the evidence folder is usually one.
  const args = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"];
  const status = await host.git(args).catch(() => undefined);
  const text = status?.exitCode === 0 ? String(status.stdout) : "";
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(text)?.[1];
  return commit ? { commit, clean: !/^[^#\n]/m.test(text) } : {};
}

function workflowRun(env: Host["env"]): Origin {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name, GITHUB_RUN_ID: run, GITHUB_RUN_ATTEMPT: attempt } = env;
  const repository = name && addressSchema.safeParse(`${server}/${name}`).data;
  if (!repository) return {};
  const commit = commitSchema.safeParse(env.GITHUB_SHA).data;
  const ci_run = run && addressSchema.safeParse(`${repository}/actions/runs/${run}/attempts/${attempt ?? 1}`).data;
  return { repository, ...(commit && { commit }), ...(ci_run && { ci_run }) };
}
