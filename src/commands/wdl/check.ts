import * as z from "zod";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { countSchema, digestSchema } from "../../core/schemas.ts";
import { plural, quote } from "../../core/text.ts";
import { facts } from "../../report/model.ts";
import { runnerSchema } from "../../wdl/source/bridge/identity.ts";
import { checkMany } from "../../wdl/source/check-many.ts";
import { groupRepeats, suppressedBy } from "../../wdl/source/lint.ts";
import { LINT_RULES, nearestRule, type Suppression } from "../../wdl/source/lint-rules.ts";
import { distinct } from "../../wdl/source/loading.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { loadingOptions, loadingSettings } from "./options.ts";

export default defineCommand({
  summary: "Parse, type-check and lint WDL with miniwdl; nothing runs",
  positional: ["sources"],
  input: z.strictObject({
    sources: described(
      z.array(pathSchema).min(1),
      "SOURCE...",
      "A `.wdl` file, a folder of them, a bundle's folder or `id@version`.",
    ),
    strict: z.boolean().default(false).describe("Fail on lint too."),
    suppress: described(z.array(z.string()).default([]), "RULE", "Lint to leave out, such as `UnknownRuntimeKey`."),
    ...loadingOptions,
  }),
  output: z.object({
    runner: runnerSchema,
    sources: z.array(
      z.object({
        source: z.string(),
        ok: z.boolean(),
        errors: countSchema,
        lint: countSchema,
        digest: digestSchema.optional().describe("Over the source and its imports."),
      }),
    ),
    suppressed: countSchema.describe("The lint that `suppress_lint` and `--suppress` left out."),
  }),
  async run(input, host) {
    const settings = loadingSettings(input);
    const isSuppressed = suppressedBy([...settings.suppress_lint, ...namedRules(input.suppress)]);
    const { runner, checked } = await checkMany(host, settings, input.sources);
    const results = checked.map((it) => ({ ...it, lint: it.lint.filter((found) => !isSuppressed(found)) }));
    const all = distinct(checked.flatMap((it) => it.lint));
    const lint = all.filter((it) => !isSuppressed(it));
    return {
      runner,
      sources: results.map(({ source, problems, lint, digest }) => ({
        source,
        ok: problems.length === 0 && !(input.strict && lint.length > 0),
        errors: problems.length,
        lint: lint.length,
        digest,
      })),
      suppressed: all.length - lint.length,
      problems: [...distinct(results.flatMap((it) => it.problems)), ...(input.strict ? lint : [])],
      warnings: input.strict ? [] : lint,
    };
  },
  condense: groupRepeats,
  view({ sources, runner, suppressed, warnings = [] }) {
    const failed = sources.filter(({ ok }) => !ok);
    const all = plural(sources.length, "WDL source");
    return {
      outcome: failed.length > 0 ? "fail" : "pass",
      title: failed.length > 0 ? `${failed.length} of ${all} failed the check` : `${all} passed the check`,
      blocks: [
        { kind: "list", title: "Failed", items: failed.map(({ source }) => source) },
        facts({ "Lint warnings": warnings.length, "Lint suppressed": suppressed, miniwdl: runner.miniwdl }),
      ],
    };
  },
});

function namedRules(lists: readonly string[]): Suppression[] {
  return lists
    .flatMap((list) => list.match(/[^\s,]+/g) ?? [])
    .map((rule) =>
      LINT_RULES.includes(rule)
        ? { rule }
        : fail(problem("usage", `There is no lint ${quote(rule)}. Did you mean ${nearestRule(rule)}?`)),
    );
}
