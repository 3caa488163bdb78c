import type { Digest } from "../../core/digest.ts";
import type { Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import type { Miniwdl } from "./bridge/miniwdl.ts";
import { distinct, type Finding, Loading } from "./loading.ts";
import type { SourceFile, WdlSource } from "./source.ts";

export type Lint = Problem & { rule: string };

export interface Checked {
  /** The source is valid when there are none. */
  problems: Problem[];
  lint: Lint[];
  /** The entry and every import that was reached. */
  files: SourceFile[];
  digest: Digest;
}

/** Parses, type-checks and lints a source, as `miniwdl check` does. */
export async function checkSource(miniwdl: Miniwdl, source: WdlSource): Promise<Checked> {
  const loading = new Loading(source);
  const { errors, lint } = await miniwdl.request<{ errors: Finding[]; lint: Finding[] }>(
    "check.check",
    loading.request,
    { read: loading.read },
  );
  const doubts = lint.map(({ kind, message, at }) => ({
    ...problem(
      "wdl_lint",
      `${kind}: ${kind === "IncompleteCall" ? withNamesInOrder(message) : message}`,
      loading.place(at),
    ),
    rule: kind,
  }));
  return {
    problems: loading.problems(errors),
    lint: distinct(doubts),
    files: [...loading.files.values()],
    digest: loading.digest,
  };
}

/** miniwdl lists the inputs that a call lacks from a set, whose order differs from process to process. */
function withNamesInOrder(message: string): string {
  return message.replace(/[\w, ]+(?=\)$)/, (names) => names.split(", ").sort().join(", "));
}
