import { defineProblems } from "../../core/problems.ts";

export const problem = defineProblems({
  artifact_upload_failed: ["machine", "The artifact service did not take an upload."],
  artifact_download_failed: ["check", "An artifact could not be found or downloaded."],
  artifact_corrupt: ["check", "A downloaded artifact differs from the digest that GitHub holds for it."],
  pull_request_refused: ["usage", "The `evaluate` action was started by a pull request."],
  history_refused: ["usage", "The `history` action was started by a pull request, or given another commit's evidence."],
  base_unreadable: ["check", "A pull request's base commit could not be read, so nothing can be judged against it."],
  checkout_not_pull_request: ["usage", "A pull request's job has checked out neither its head nor its merge."],
  branch_behind: ["check", "A pull request's head is checked out, and lacks its base branch's changes to the plan."],
  settings_from_base: ["check", "Warning: a pull request changes the settings, and the base commit's apply."],
  pattern_unmatched: ["usage", "A file pattern in an action input matches nothing."],
});
