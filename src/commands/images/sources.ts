import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import * as z from "zod";
import { allCommands, workflowsOf } from "../../comparison/comparators/index.ts";
import { toolsOf } from "../../comparison/plan/commands.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import { type ResolvedPlan, resolvePlan } from "../../comparison/plan/resolve.ts";
import { formatDocument, readDocument, rewriteDocument } from "../../core/document.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { Failure, gather, markPublic, type Place, type Problem } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import { ENGINES } from "../../isolation/drivers/names.ts";
import { FIXTURE_NAME, FIXTURE_SCHEMA } from "../../wdl/fixtures/schema.ts";
import { imageMapSchema, SETTINGS_FILE } from "../../wdl/settings.ts";
import { locationOptions } from "../comparison/options.ts";
import { described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { loadingOptions, loadingSettings, selectionOptions } from "../wdl/options.ts";

export const imageSourceSchema = z.strictObject({
  sources: described(z.array(pathSchema).min(1), "PATH...", "A plan, a fixture, or a folder to search for fixtures."),
  images: described(pathSchema.optional(), "FILE", "The tasks' map of images, in place of the one in the settings."),
  isolation: z
    .enum(["auto", ...ENGINES])
    .default("auto")
    .describe("The engine. `auto` tries Docker, then Podman."),
  ...locationOptions,
  ...selectionOptions,
  ...loadingOptions,
});
type Input = Omit<z.output<typeof imageSourceSchema>, "isolation">;

/** One naming of an image. */
export interface ImageUse {
  /** As the plan or the task has it. */
  name: string;
  /** What would run: the name, or what it is mapped to. */
  image: string;
  place: Place;
  pin(image: string): void;
}

/** A file that pins images. */
export interface ImageSource {
  uses: ImageUse[];
  /** Of the fixtures whose images are unknown. */
  invalid?: Problem[];
  save(): void;
}

export async function readImageSources(host: Host, input: Input): Promise<ImageSource[]> {
  const isFixture = (path: string) =>
    statSync(path).isDirectory() ||
    FIXTURE_NAME.test(basename(path)) ||
    readDocument(path, z.looseObject({})).value.schema === FIXTURE_SCHEMA;
  const fixtures = input.sources.filter(isFixture);
  const files = input.sources.filter((path) => !fixtures.includes(path));
  const plans = await gather(files.map(async (file) => resolvePlan(readPlan(file, { unpinned: true }))));
  const pipelines = plans.filter(({ comparators }) => workflowsOf(comparators).length > 0);
  const tasks = fixtures.length + pipelines.length > 0 ? [await taskSource(host, fixtures, pipelines, input)] : [];
  return [...plans.map(planSource), ...tasks];
}

/** Does `work` once for each distinct image, and reports every failure at its first use. */
export async function forEachImage<Result>(
  uses: readonly ImageUse[],
  key: "name" | "image",
  work: (image: string) => Promise<Result>,
): Promise<Map<string, Result>> {
  const distinct = uses.filter((use) => uses.find((it) => it[key] === use[key]) === use);
  const attempt = async (use: ImageUse) => {
    try {
      return [use[key], await work(use[key])] as const;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(markPublic(error.problems.map((problem) => ({ ...use.place, ...problem }))));
    }
  };
  return new Map(await gather(distinct.map(attempt)));
}

function planSource(plan: ResolvedPlan): ImageSource {
  const uses = toolsOf(allCommands(plan.value)).flatMap(({ tool, at }) => {
    const { image } = tool;
    const pin = (pinned: string) => void Object.assign(tool, { image: pinned });
    return typeof image === "string" ? [{ name: image, image, place: plan.locate([...at, "image"]), pin }] : [];
  });
  return { uses, save: () => rewriteDocument(plan, plan.value) };
}

/** The images of WDL tasks are pinned in one map, whether fixtures or plans run them. */
async function taskSource(host: Host, fixtures: string[], plans: ResolvedPlan[], input: Input): Promise<ImageSource> {
  const { fixtureImages } = await import("../../wdl/fixtures/images.ts");
  const { workflowImages } = await import("../../comparison/workflows/images.ts");
  const settings = loadingSettings(input);
  const file = input.images ?? settings.file ?? SETTINGS_FILE;
  const document = existsSync(file) ? readDocument(file, input.images ? imageMapSchema : z.looseObject({})) : undefined;
  const map = new Map(
    Object.entries(input.images ? ((document?.value ?? {}) as Record<string, string>) : settings.images),
  );
  const tested = fixtures.length > 0 ? await fixtureImages(host, settings, fixtures, input) : undefined;
  const compared = await workflowImages({ host, settings, locations: input }, plans);
  const names = [...new Set([...(tested?.names ?? []), ...compared])];
  return {
    invalid: tested?.problems,
    uses: names.map((name) => ({
      name,
      image: map.get(name) ?? own(settings.images, name) ?? name,
      place: {},
      pin: (pinned) => void map.set(name, pinned),
    })),
    save() {
      const images = Object.fromEntries(map);
      const value = input.images ? images : { ...document?.value, images };
      if (document) rewriteDocument(document, value);
      else writeNew(file, formatDocument(value));
    },
  };
}
