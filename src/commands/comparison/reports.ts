import type { KeyObject } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { problem } from "../../core/codes.ts";
import { formatRecord } from "../../core/document.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { readSigningKey } from "../../evidence/signing-keys.ts";
import { problemsOfChecks } from "../../gate/checks.ts";
import { type GateOptions, gate } from "../../gate/gate.ts";
import { signVerdict, VERDICT } from "../../gate/signed-verdict.ts";
import type { Verdict } from "../../gate/verdict.ts";
import { ChangesFile } from "../../report/changes-file.ts";
import { gateReport } from "../../report/gate.ts";
import { gateSuites } from "../../report/gate-junit.ts";
import { renderHtml } from "../../report/html.ts";
import { renderJunit } from "../../report/junit.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import type { Report } from "../../report/model.ts";
import { requireReportFolder } from "./report-folder.ts";

/** The page has each problem under its check. */
export function writePages(out: string, report: Report, problems: readonly Problem[]): void {
  writeNew(join(out, "report.html"), renderHtml(report));
  writeNew(join(out, "summary.md"), renderMarkdown(report, problems));
}

export async function gateAndReport(
  host: Host,
  dir: string,
  out: string | undefined,
  { sign_key, ...options }: GateOptions & { sign_key?: string },
) {
  if (sign_key !== undefined && !out)
    fail(problem("usage", "Only a verdict that is written can be signed.", { hint: "Add --out DIR." }));
  const key = sign_key === undefined ? undefined : readSigningKey(sign_key);
  const verdict = await (out ? gateInto(host, dir, out, options, key) : gate(host, dir, options));
  return { ...verdict, problems: problemsOfChecks(verdict.checks) };
}

async function gateInto(host: Host, dir: string, out: string, options: GateOptions, key?: KeyObject): Promise<Verdict> {
  requireReportFolder(out, [dir, options.baseline]);
  const changesPath = join(out, "changes.tsv");
  const changes = new ChangesFile(changesPath);
  const verdict = await gate(host, dir, { ...options, onChange: (change) => changes.add(change) }).catch((error) => {
    rmSync(changesPath, { force: true });
    throw error;
  });
  // A table with no lines says that nothing changed, so there is none when that is not known.
  if (verdict.naming !== "withheld" && verdict.changes.some(({ lost }) => lost)) changes.flush();
  writePages(out, gateReport(verdict, changes.listed), problemsOfChecks(verdict.checks));
  writeNew(join(out, "junit.xml"), renderJunit("benchlock gate", gateSuites(verdict)));
  writeNew(join(out, VERDICT), formatRecord(verdict));
  if (key) await signVerdict(host, out, verdict, key);
  return verdict;
}
