import * as z from "zod";
import { applyChange, type Change, contentDigest } from "../../authoring/drafts/content.ts";
import { exactRevision, readDraft } from "../../authoring/drafts/drafts.ts";
import type { Terms } from "../../authoring/missions/plan.ts";
import { readTestTerms } from "../../authoring/missions/test-terms.ts";
import type { Store } from "../../authoring/store.ts";
import { problem } from "../../core/codes.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";
import { loadSettings } from "../../wdl/settings.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { described } from "../define.ts";
import { changeFrom, contentOptions, type StoreInput } from "../draft/options.ts";
import { pathSchema, sandboxOptions } from "../options.ts";

export const missionArgument = described(z.string().min(1), "ID", "The mission's ID.");

const budget = (most: number, fallback: number, description: string, least = 1) =>
  described(z.int().min(least).max(most).default(fallback), "N", description);

/** A mission's terms. Whatever starts one takes them again, and must come to the approved digest. */
export const termsOptions = {
  objective: described(z.string().min(1).max(2000).default("Make the draft valid."), "TEXT", "What the work is for."),
  draft: described(
    z.string().min(1).optional(),
    "ID",
    "Start from this draft's newest revision. Without it, the mission may create one draft.",
  ),
  max_actions: budget(200, 20, "The most creations, updates, validations and tests."),
  max_failures: budget(100, 8, "Stop at this many failed validations, failed tests and refused changes."),
  max_repeats: budget(100, 3, "Stop when one failure has been seen this often.", 2),
  max_seconds: budget(86_400, 1800, "Stop this long after the start."),
  fixtures: described(
    z.array(pathSchema).default([]),
    "PATH",
    "Also cover tests on this fixture or folder of fixtures, as it is now, and go on until one passes. It can be repeated.",
  ),
  max_tests: budget(50, 5, "With fixtures: the most tests."),
  allow_image: described(
    z.array(z.string().regex(PINNED_IMAGE, "must be a reference by digest or a local image ID")).default([]),
    "IMAGE",
    "With fixtures: an image, by digest, that tasks may name beside those of the settings. It can be repeated.",
  ),
  ...sandboxOptions,
};

/** The further terms of `mission run`. */
export const repairOptions = {
  repair: described(
    z.array(z.string()).default([]),
    "REPAIR...",
    "For `mission run`: the repair command and its arguments, after `--`.",
  ),
  from: described(contentOptions.from, "DIR", "For `mission run`: create the draft from this folder."),
  entrypoint: contentOptions.entrypoint,
  no_quant_check: contentOptions.no_quant_check,
};

type TermsInput = z.output<z.ZodObject<typeof termsOptions>> &
  Partial<z.output<z.ZodObject<typeof repairOptions>>> &
  StoreInput;

/** The terms as they stand now, with the files that the draft is to be created from. */
export async function readTerms(
  host: Host,
  store: Store,
  miniwdl: Miniwdl,
  input: TermsInput,
): Promise<{ terms: Terms; change?: Change }> {
  if (input.draft && input.from)
    fail(problem("usage", "A mission starts from a draft or from a folder, not from both."));
  const change = input.from === undefined ? undefined : await changeFrom(input);
  const { fixtures, max_tests: rounds, allow_image: images } = input;
  const options = { ...input, settings: loadSettings(input.config) };
  const terms = {
    objective: input.objective,
    draft: input.draft === undefined ? undefined : exactRevision(readDraft(store, input.draft)),
    content_digest: change && contentDigest(applyChange(undefined, change)),
    repair: input.repair?.length ? input.repair : undefined,
    budgets: {
      actions: input.max_actions,
      failures: input.max_failures,
      repeats: input.max_repeats,
      wall_seconds: input.max_seconds,
    },
    tests: fixtures.length > 0 ? await readTestTerms(host, { fixtures, rounds, images }, options) : undefined,
    runner: (await miniwdl.runner()).identity,
  };
  return { terms, change };
}
