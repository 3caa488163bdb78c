import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  miniwdl_missing: ["machine", "miniwdl is not installed, or its Python cannot be found."],
  miniwdl_too_old: ["machine", "The installed miniwdl is older than 1.13."],
  miniwdl_changed: ["check", "miniwdl or one of its dependencies changed after it was hashed."],
  miniwdl_crashed: ["check", "miniwdl ended or failed in a way that it did not explain."],
  miniwdl_limit: ["check", "Evaluating the WDL took more memory or time than miniwdl is allowed."],
  wdl_none_found: ["usage", "A folder holds no WDL file."],
  wdl_empty: ["check", "A WDL file declares nothing."],
  wdl_syntax: ["check", "A WDL file does not parse."],
  wdl_invalid: ["check", "A WDL file parses, and fails type checking."],
  wdl_lint: ["check", "miniwdl's linter doubts something. It fails a check only with `--strict`."],
  wdl_import_missing: ["check", "An imported file does not exist."],
  wdl_import_remote: ["check", "An import is a URL with no vendored copy. Nothing is ever fetched."],
  wdl_import_outside: ["check", "An import is an absolute path, or is not a `.wdl` file."],
  wdl_import_changed: ["check", "A vendored import differs from its pinned hash."],
  wdl_import_cycle: ["check", "Imports form a circle, or nest more than ten deep."],
  wdl_target_missing: ["usage", "A WDL file has no such task, or has no workflow and several tasks."],
});
