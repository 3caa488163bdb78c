import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  manifest_missing: ["check", "The folder holds no manifest, so it is not finished evidence."],
  manifest_invalid: ["check", "The manifest is not the canonical form of a benchlock manifest."],
  manifest_unexpected: ["check", "The manifest's digest is not the expected one."],
  evidence_changed: ["check", "A file's bytes differ from the manifest's record."],
  evidence_missing: ["check", "A file that the manifest lists is absent."],
  evidence_unexpected: ["check", "The folder holds an entry that the manifest does not list."],
  evidence_partial: ["check", "Restricted files were withheld, and whole evidence was required."],
  key_invalid: ["usage", "A signing or verifying key is not an unencrypted Ed25519 or P-256 key in PEM form."],
  signature_missing: ["check", "A verdict is not signed, or evidence is not although a key was given."],
  signature_invalid: ["check", "The signature is damaged, or is of other files."],
  signature_other_key: ["check", "The evidence or verdict was signed with a key other than the given one."],
  ledger_unreachable: ["machine", "The git branch of a ledger or a history cannot be fetched or pushed."],
  ledger_busy: ["machine", "Other writers kept changing the ledger or the history."],
  run_failed: ["check", "The evidence is intact, and records a run that failed."],
  reuse_missing: ["usage", "The folder that a run was to reuse does not exist."],
  reuse_refused: [
    "check",
    "A warning: earlier evidence cannot be trusted or lists no step, so all its work is redone.",
  ],
  protected_file_changed: ["check", "An input, tool or earlier output changed during the run."],
});
