import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  lfs_pointer: ["check", "A Git LFS pointer stands where data should be."],
  output_missing: ["check", "A tool did not write a declared output."],
  output_undeclared: ["check", "A tool wrote an entry that the plan does not declare."],
  output_symlink: ["check", "An output is a symbolic link."],
  output_hard_link: ["check", "An output has a second hard link."],
  output_special: ["check", "An output is a folder, pipe, socket or device."],
});
