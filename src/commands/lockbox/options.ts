import { dirname } from "node:path";
import * as z from "zod";
import type { Host } from "../../core/host.ts";
import { branchLedger } from "../../evidence/ledger/branch.ts";
import { fileLedger } from "../../evidence/ledger/file.ts";
import type { LedgerStore } from "../../evidence/ledger/store.ts";
import { described } from "../define.ts";
import { pathSchema } from "../options.ts";

export const ledgerOptions = {
  ledger: described(pathSchema, "FILE", "The ledger of budgets and openings."),
  ledger_branch: described(
    z.string().min(1).optional(),
    "BRANCH",
    "Keep the ledger, under that file name, on this branch of the `origin` of the plan's repository.",
  ),
};

export function ledgerOf(host: Host, input: { plan: string; ledger: string; ledger_branch?: string }): LedgerStore {
  const { plan, ledger: file, ledger_branch: name } = input;
  return name ? branchLedger(host, { cwd: dirname(plan), name, file }) : fileLedger(file);
}
