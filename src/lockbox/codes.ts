import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  recipient_invalid: ["usage", "A recipient is not an age public key."],
  identity_invalid: ["usage", "The identity holds no age secret key."],
  identity_wrong: ["check", "The identity is not one of those that a file was sealed to."],
  sealed_file_damaged: ["check", "A sealed file does not decrypt to the pinned bytes."],
  ledger_invalid: ["check", "The ledger was edited: a line breaks its hash chain."],
  ledger_unreachable: ["machine", "The ledger's git branch cannot be fetched or pushed."],
  ledger_busy: ["machine", "Other writers kept changing the ledger."],
  budget_missing: ["check", "The ledger lacks the budget that `seal` wrote for this plan."],
  budget_spent: ["check", "A truth set has been opened as often as its budget allows."],
  budget_kept: ["check", "A warning: the ledger already holds a lower budget for this truth set, and it stays."],
});
