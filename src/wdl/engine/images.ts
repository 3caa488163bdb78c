import type { Problem } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { PINNED_IMAGE } from "../../isolation/image-names.ts";
import { problem } from "../codes.ts";
import type { Settings } from "../settings.ts";
import type { TaskImage } from "../source/describe.ts";

/** The only images that a run may start. It holds no machine fact, and belongs in the plan. */
export interface BoundImages {
  /** From the name that a task gives to a digest reference or an image ID. */
  map: Record<string, string>;
  /** What a task without an image is taken to name. With null, it runs on the host's system folders if `host`. */
  default: string | null;
  host: boolean;
}

export type ImageSettings = Pick<Settings, "images" | "default_image">;

/** The images that tasks name, as far as can be told before a run. */
export function namedImages(tasks: readonly TaskImage[], { default_image }: ImageSettings): string[] {
  return [...new Set(tasks.flatMap(({ known, image }) => (known && (image ?? default_image)) || []))];
}

/** Where an image depends on the run, every image of the operator's map is bound, and the task must name one of them. */
export function bindImages(
  tasks: readonly TaskImage[],
  settings: ImageSettings,
  { host = false } = {},
): { images: BoundImages; problems: Problem[] } {
  const open = tasks.some(({ known }) => !known);
  const bare = tasks.some(({ image }) => image === null);
  const pinned = namedImages(tasks, settings).flatMap((name) => {
    const image = own(settings.images, name) ?? (PINNED_IMAGE.test(name) ? name : undefined);
    return image ? [[name, image]] : [];
  });
  const images = {
    map: { ...(open && settings.images), ...Object.fromEntries(pinned) },
    default: (bare && settings.default_image) || null,
    host: host && bare && !settings.default_image,
  };
  const refusals = tasks.map(({ task, known, image }) => known && imageFor(images, task, image).problem);
  return { images, problems: refusals.filter((it) => !!it) };
}

export function imageFor(
  images: BoundImages,
  task: string,
  named: string | null,
): { image?: string; problem?: Problem } {
  const name = named ?? images.default;
  if (name === null) {
    const hint = "Give it a `docker` runtime key, or set `default_image` in benchlock.json.";
    return images.host ? {} : { problem: problem("image_not_named", `The task ${task} names no image.`, { hint }) };
  }
  const image = own(images.map, name);
  if (image) return { image };
  const hint = "Run `benchlock images lock` on the fixtures or the plan, or map it under `images` in benchlock.json.";
  const message = `The task ${task} names the image ${quote(name, 200)}, which is not pinned to a digest.`;
  return { problem: problem("image_not_mapped", message, { hint }) };
}
