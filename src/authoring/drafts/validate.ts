import { type Digest, digestOf } from "../../core/digest.ts";
import type { Problem } from "../../core/problems.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { checkSource } from "../../wdl/source/check.ts";
import { graphSource } from "../../wdl/source/graph/build.ts";
import { distinct } from "../../wdl/source/loading.ts";
import { problem } from "../codes.ts";
import { type Content, isWdl, sourceOf } from "./content.ts";

export interface Validation {
  /** The revision is valid when there are none. */
  problems: Problem[];
  lint: Problem[];
  fingerprint?: Digest;
}

/** Checks every WDL file of a revision, since an export takes them all. Only what the entrypoint uses is linted. */
export async function validateContent(miniwdl: Miniwdl, content: Content): Promise<Validation> {
  const { problems, lint, files: reached } = await checkSource(miniwdl, sourceOf(content));
  const spare = content.files.filter(({ path }) => isWdl(path) && !reached.some(({ file }) => file === path));
  for (const { path } of spare) problems.push(...(await graphSource(miniwdl, sourceOf(content, path))).problems);
  if (problems.length === 0) problems.push(...(await emptinessProblems(miniwdl, content)));
  const found = distinct(problems);
  return {
    problems: found,
    lint,
    fingerprint: found.length > 0 ? fingerprintOf(found, content) : undefined,
  };
}

/** Deleting everything is the easiest way to silence a checker. */
async function emptinessProblems(miniwdl: Miniwdl, content: Content): Promise<Problem[]> {
  const { graph } = await graphSource(miniwdl, sourceOf(content));
  if (graph.nodes.length > 0) return [];
  const message = "The entrypoint holds no task, and no workflow with anything in it.";
  return [problem("draft_nothing_to_run", message, { file: content.entrypoint })];
}

/**
 * Equal for the same mistakes, wherever edits have moved them. A syntax error says little more than its token, so
 * the words on its line count too.
 */
export function fingerprintOf(problems: readonly Problem[], content?: Content): Digest {
  const wordsAt = (file?: string, line = 0) =>
    content?.files
      .find(({ path }) => path === file)
      ?.text.split(/\r\n?|\n/)
      [line - 1]?.replace(/#.*|\s+/g, "");
  return digestOf(
    problems
      .map(({ code, file, message, line }) =>
        JSON.stringify([
          code,
          file,
          // miniwdl lists names in an order that differs from process to process.
          message
            .replace(/\b(?:line|column|ln|col|revision) \d+|sha256:\w+/gi, "")
            .split(/[\s,()]+/)
            .sort(),
          code === "wdl_syntax" && wordsAt(file, line),
        ]),
      )
      .sort(),
  );
}
