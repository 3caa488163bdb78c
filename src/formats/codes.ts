import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  gzip_truncated: ["check", "A gzip or BGZF file ends before its stream does."],
  gzip_corrupt: ["check", "A gzip or BGZF file cannot be decompressed."],
  line_too_long: ["check", "A line of a data file is longer than the limit."],
  line_endings: ["check", "A data file ends its lines with a carriage return alone."],
});
