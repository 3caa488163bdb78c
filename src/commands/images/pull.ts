import * as z from "zod";
import { fail } from "../../core/problems.ts";
import { own, plural } from "../../core/text.ts";
import { CleanupRecord } from "../../execution/cleanup-record.ts";
import { IMAGE_STORES, withImageStore } from "../../isolation/image-store.ts";
import { entriesNamed } from "../../wdl/bundles/allowlist.ts";
import { exactNameSchema } from "../../wdl/bundles/manifest.ts";
import { notAllowlisted } from "../../wdl/runs/authority.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { forEachImage, type ImageUse, imageSourceSchema, readImageSources } from "./sources.ts";

function allowedUses(bundle: string, config?: string): ImageUse[] {
  const settings = loadSettings(config);
  const entry = entriesNamed(settings, bundle)[0] ?? fail(notAllowlisted(bundle));
  return entry.images.map((name) => ({ name, image: own(settings.images, name) ?? name, place: {}, pin() {} }));
}

export default defineCommand({
  summary: "Fetch the images of plans, fixtures and allowlisted bundles by digest, since runs never pull",
  positional: ["sources"],
  input: imageSourceSchema.extend({
    sources: described(
      z.array(pathSchema).min(1),
      "SOURCE...",
      "A plan, a fixture, a folder to search for fixtures, or an allowlisted bundle's `id@version`.",
    ),
    isolation: z
      .enum(["auto", ...IMAGE_STORES])
      .default("auto")
      .describe("Whom the images are for. `auto` tries Docker, Podman, then Apptainer, which gets a SIF of each."),
  }),
  output: z.object({ images: z.array(z.object({ image: z.string(), pulled: z.boolean() })) }),
  async run(input, host) {
    const bundles = input.sources.filter((source) => exactNameSchema.safeParse(source).success);
    const files = await readImageSources(host, {
      ...input,
      sources: input.sources.filter((it) => !bundles.includes(it)),
    });
    const uses = [
      ...files.flatMap((source) => source.uses),
      ...bundles.flatMap((name) => allowedUses(name, input.config)),
    ];
    // An invalid fixture fails alone, when it is tested.
    const warnings = files.flatMap(({ invalid }) => invalid ?? []);
    if (uses.length === 0) return { images: [], warnings };
    const fetched = await CleanupRecord.withFolder(host, (folder) =>
      withImageStore(host, folder, input.isolation, (fetch) => forEachImage(uses, "image", fetch)),
    );
    return { images: [...fetched].map(([image, pulled]) => ({ image, pulled })), warnings };
  },
  view: ({ images }) => ({
    outcome: "pass",
    title: `This machine has ${plural(images.length, "image")} that the sources name`,
    blocks: [{ kind: "list", title: "Pulled", items: images.filter(({ pulled }) => pulled).map(({ image }) => image) }],
  }),
});
