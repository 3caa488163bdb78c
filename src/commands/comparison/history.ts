import { join } from "node:path";
import * as z from "zod";
import { problem as coreProblem } from "../../core/codes.ts";
import { writeNew } from "../../core/files.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { findEvidence } from "../../evidence/find.ts";
import { provenanceSchema } from "../../evidence/provenance.ts";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { problem } from "../../gate/codes.ts";
import { type History, historySchema, readHistory } from "../../gate/history/history.ts";
import { historyReport } from "../../report/history.ts";
import { renderHistory } from "../../report/history-page.ts";
import { facts } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { requireReportFolder } from "./report-folder.ts";

const PAGE = "history.html";

export default defineCommand({
  summary: "Show accuracy over time, from verified evidence and from the branch that workflows record scores on",
  positional: ["dirs"],
  input: z
    .strictObject({
      dirs: described(z.array(pathSchema).default([]), "DIR...", "An evidence folder, or a folder to search for them."),
      branch: described(
        z.array(z.string().min(1)).default([]),
        "BRANCH",
        "Also read the history on this branch of `origin`. It can be repeated.",
      ),
      key: described(pathSchema.optional(), "PUBLIC.pem", "Demand that this key signed each folder and each line."),
      stratum: described(
        z.array(z.string().min(1)).default([]),
        "NAME",
        "Plot this stratum, besides the whole regions and the strata that thresholds name. It can be repeated.",
      ),
      repository: described(
        provenanceSchema.shape.repository,
        "URL",
        "The repository's web address, to link the commits of runs made outside GitHub Actions.",
      ),
      out: described(pathSchema.optional(), "DIR", "A new folder for `history.html` and `history.json`."),
    })
    .refine(({ dirs, branch }) => dirs.length + branch.length > 0, "Name an evidence folder or a branch."),
  output: historySchema.extend({ out: z.string().optional() }),
  async run({ dirs, branch: branches, key, stratum: strata, repository, out }, host) {
    const folders = findEvidence(dirs);
    if (out) requireReportFolder(out, folders);
    const trusted = key === undefined ? undefined : readVerifyingKey(key);
    const { problems, warnings, ...history } = await readHistory(host, { folders, branches, key: trusted, repository });
    if (history.runs.length === 0) {
      const empty = problem("history_empty", "No run with verified scores was found.");
      return { ...history, problems: [...problems, empty], warnings };
    }
    requireStrata(history, strata);
    if (out) {
      writeNew(join(out, PAGE), renderHistory(history, strata));
      writeNew(join(out, "history.json"), `${JSON.stringify(history)}\n`);
    }
    return { ...history, out, problems, warnings };
  },
  view(history) {
    const report = historyReport(history);
    return {
      ...report,
      blocks: [...report.blocks, ...(history.out ? [facts({ Page: join(history.out, PAGE) })] : [])],
    };
  },
});

function requireStrata({ runs }: History, strata: readonly string[]): void {
  const unknown = strata.find((name) => !runs.some(({ rows }) => rows.some(({ stratum }) => stratum === name)));
  const hint = "A branch keeps only the strata that thresholds name. Evidence has them all.";
  if (unknown) fail(coreProblem("usage", `No run has the stratum ${quote(unknown)}.`, { hint }));
}
