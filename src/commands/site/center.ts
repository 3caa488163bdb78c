import { join } from "node:path";
import * as z from "zod";
import { countSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { findEvidence } from "../../evidence/find.ts";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { facts } from "../../report/model.ts";
import { collectCenter } from "../../site/content/collect.ts";
import { requireSiteFolder, writeSite } from "../../site/content/publish.ts";
import { renderSite } from "../../site/pages/site.ts";
import { scopeOf } from "../../site/pages/steps.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { storeOptions } from "../draft/options.ts";
import verify from "../evidence/verify.ts";
import { pathSchema } from "../options.ts";

export default defineCommand({
  summary: "Build the Workflow Center: a static, read-only site of the catalog, drafts, runs and tests",
  input: z
    .strictObject({
      out: described(pathSchema, "DIR", "The site's folder: absent, empty or an earlier site."),
      evidence: described(
        z.array(pathSchema).default([]),
        "DIR",
        "An evidence folder to show too, or a folder to search for them. It can be repeated.",
      ),
      key: verify.input.shape.key,
      skip_verify: z.boolean().default(false).describe("Hash no evidence, and show all of it as not checked."),
      run_details: z
        .boolean()
        .default(false)
        .describe("Show the runs' file names and QC summaries, which can name samples."),
      accuracy: z.boolean().default(false).describe("Add a page of the comparisons' aggregate scores over time."),
      history_branch: described(
        z.array(z.string().min(1)).default([]),
        "BRANCH",
        "Add that page, with the history on this branch of `origin`. It can be repeated.",
      ),
      ...storeOptions,
    })
    .refine(({ key, skip_verify }) => !(key && skip_verify), "A key cannot be checked when verification is skipped."),
  output: z.object({
    out: z.string(),
    pages: countSchema,
    bundles: countSchema,
    drafts: countSchema,
    runs: countSchema,
    tests: countSchema.describe("With any comparisons."),
    unverified: countSchema.describe("How many runs and tests have evidence that does not verify."),
  }),
  async run({ out, config, store, owner, ...input }, host) {
    const settings = loadSettings(config);
    const evidence = findEvidence(input.evidence);
    const roots = [store ?? [], settings.store_root ?? [], settings.runs_root ?? []].flat();
    requireSiteFolder(out, [...roots, ...evidence]);
    const key = input.key === undefined ? undefined : readVerifyingKey(input.key);
    const options = { key, skipVerify: input.skip_verify, runDetails: input.run_details };
    const branches = input.history_branch;
    const accuracy = input.accuracy || branches.length > 0 ? { branches } : undefined;
    const center = await collectCenter(
      { ...host, owner: owner ?? host.owner },
      { settings, store, evidence, accuracy },
      options,
    );
    const files = renderSite(center, host, [out, ...input.evidence, ...roots], scopeOf({ config, store, owner }));
    writeSite(out, files);
    const runs = center.entries.filter(({ kind }) => kind === "wdl-run").length;
    return {
      out,
      pages: [...files.keys()].filter((path) => path.endsWith(".html")).length,
      bundles: center.bundles.length,
      drafts: center.drafts.length,
      runs,
      tests: center.entries.length - runs,
      unverified: center.entries.filter(({ verification }) => verification === "failed").length,
      warnings: [...center.problems, ...center.warnings],
    };
  },
  view: ({ out, pages, bundles, drafts, runs, tests }) => ({
    outcome: "pass",
    title: `Built ${plural(pages, "page")}; open ${join(out, "index.html")}`,
    blocks: [facts({ Bundles: bundles, Drafts: drafts, Runs: runs, Tests: tests })],
  }),
});
