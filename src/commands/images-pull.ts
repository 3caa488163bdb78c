import * as z from "zod";
import { plural } from "../core/text.ts";
import { fetchImage, withEngine } from "../sandbox/registry.ts";
import { defineCommand } from "./define.ts";
import { forEachImage, imageSourceSchema, readImageSources } from "./image-sources.ts";

export default defineCommand({
  summary: "Fetch the images of plans and fixtures by digest, since runs never pull",
  positional: ["sources"],
  input: imageSourceSchema,
  output: z.object({ images: z.array(z.object({ image: z.string(), pulled: z.boolean() })) }),
  async run(input, host) {
    const uses = (await readImageSources(host, input)).flatMap((source) => source.uses);
    if (uses.length === 0) return { images: [] };
    const fetched = await withEngine(host, input.isolation, (engine) =>
      forEachImage(uses, "image", (image) => fetchImage(host, engine, image)),
    );
    return { images: [...fetched].map(([image, pulled]) => ({ image, pulled })) };
  },
  view: ({ images }) => ({
    outcome: "pass",
    title: `This machine has ${plural(images.length, "image")} that the sources name`,
    blocks: [{ kind: "list", title: "Pulled", items: images.filter(({ pulled }) => pulled).map(({ image }) => image) }],
  }),
});
