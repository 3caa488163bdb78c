import * as z from "zod";
import { failIfAny } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { CleanupRecord } from "../../execution/cleanup-record.ts";
import { resolveTag } from "../../isolation/engine/registry.ts";
import { isLocked, tagOf } from "../../isolation/image-names.ts";
import { withEngine } from "../../isolation/image-store.ts";
import { defineCommand } from "../define.ts";
import { forEachImage, type ImageUse, imageSourceSchema, readImageSources } from "./sources.ts";

export default defineCommand({
  summary: "Resolve the tags of plans and fixtures to digests, and write those down",
  positional: ["sources"],
  input: imageSourceSchema.extend({
    update: z.boolean().default(false).describe("Also resolve tags that have a digest already."),
    local: z.boolean().default(false).describe("Ask no registry, and pin the ID of this machine's image of that name."),
  }),
  output: z.object({ images: z.array(z.object({ name: z.string(), image: z.string(), changed: z.boolean() })) }),
  async run(input, host) {
    const sources = await readImageSources(host, input);
    failIfAny(sources.flatMap(({ invalid }) => invalid ?? []));
    const uses = sources.flatMap((source) => source.uses);
    const open = uses.filter(({ name, image }) => !isLocked(image) || (input.update && tagOf(name) !== undefined));
    const resolved =
      open.length === 0
        ? new Map<string, string>()
        : await CleanupRecord.withFolder(host, (folder) =>
            withEngine(host, folder, input.isolation, (engine) =>
              forEachImage(open, "name", (name) => resolveTag(host, engine, name, input.local)),
            ),
          );
    const pinOf = (use: ImageUse) => (open.includes(use) && resolved.get(use.name)) || use.image;
    // Nothing is written unless every tag resolved.
    for (const source of sources) {
      const changed = source.uses.filter((use) => pinOf(use) !== use.image);
      for (const use of changed) use.pin(pinOf(use));
      if (changed.length > 0) source.save();
    }
    const rows = uses.map((use) => ({ name: use.name, image: pinOf(use), changed: pinOf(use) !== use.image }));
    return { images: [...new Map(rows.map((row) => [row.name, row])).values()] };
  },
  view({ images }) {
    const items = images
      .filter(({ changed }) => changed)
      .map(({ name, image }) => (image.includes("@") ? image : `${name} is ${image}`));
    return {
      outcome: "pass",
      title:
        items.length > 0
          ? `Locked ${plural(items.length, "image")}`
          : `Nothing to lock among ${plural(images.length, "image")}`,
      blocks: [{ kind: "list", title: "Locked", items }],
    };
  },
});
