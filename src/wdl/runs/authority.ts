import { statSync } from "node:fs";
import { canonicalPath, overlap } from "../../core/paths.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { allowlistEntry, entriesNamed } from "../bundles/allowlist.ts";
import type { Bundle } from "../bundles/bundle.ts";
import { type BoundImages, bindImages, type ImageSettings, namedImages } from "../engine/images.ts";
import type { AllowlistEntry, Settings } from "../settings.ts";
import type { TaskImage } from "../source/describe.ts";
import { problem } from "./codes.ts";

/** The input roots with their links resolved, once the settings are shown to switch execution on. */
export function requireExecutionOn(settings: Settings): string[] {
  const { file, input_roots, runs_root, store_root } = settings;
  if (input_roots.length === 0 || !runs_root) {
    const hint = 'Write benchlock.json, such as {"input_roots": ["/data/reads"], "runs_root": "/data/runs"}.';
    const message = "Approved runs are off until the settings name input roots and a runs root.";
    fail(problem("execution_off", message, { file, hint }));
  }
  const inputs = input_roots.map((path, index) => ({ name: `input_roots[${index}]`, path: canonicalPath(path) }));
  const roots = [
    ...inputs,
    { name: "runs_root", path: canonicalPath(runs_root) },
    ...(store_root ? [{ name: "store_root", path: canonicalPath(store_root) }] : []),
  ];
  const hint = "Name folders of which none lies inside another.";
  failIfAny(
    roots.flatMap((a, index) =>
      roots
        .slice(index + 1)
        .filter((b) => overlap(a.path, b.path))
        .map((b) => problem("roots_overlap", `${a.name} and ${b.name} overlap.`, { file, hint })),
    ),
  );
  const absent = inputs.filter(({ path }) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const details = (path: string) => ({ file: path, hint: "Mount it, or correct the settings." });
  failIfAny(absent.map(({ name, path }) => problem("input_root_missing", `${name} is not a folder.`, details(path))));
  return inputs.map(({ path }) => path);
}

export function notAllowlisted(name: string): Problem {
  const hint = "Pass its fixture tests, then run `benchlock bundle promote`.";
  return problem("bundle_not_allowlisted", `${name} is not on the allowlist.`, { hint });
}

export function requireAllowlisted(settings: Settings, bundle: Bundle): AllowlistEntry {
  const entry = allowlistEntry(settings, bundle);
  if (entry) return entry;
  const [namesake] = entriesNamed(settings, bundle.name);
  if (!namesake) fail({ ...notAllowlisted(bundle.name), file: bundle.folder });
  const details = {
    file: bundle.folder,
    hint: "Restore it, or give it a new version and have that tested and promoted.",
  };
  const message = `${bundle.name} has changed: its digest is ${bundle.digest}, and the allowlist has ${namesake.digest}.`;
  return fail(problem("bundle_digest_not_allowlisted", message, details));
}

/**
 * From each image that a task may name to the one that runs. A named image is allowed when the entry lists it, and
 * then the settings may remap it; or when the entry lists what the settings map it to, as for a tag.
 */
export function allowedImages(
  { images: listed }: AllowlistEntry,
  settings: ImageSettings,
  tasks: readonly TaskImage[],
): { images: BoundImages; problems: Problem[] } {
  const known = { ...Object.fromEntries(listed.map((image) => [image, image])), ...settings.images };
  const bound = bindImages(tasks, { ...settings, images: known });
  const entries = Object.entries(bound.images.map);
  const map = Object.fromEntries(entries.filter((names) => names.some((name) => listed.includes(name))));
  const hint = "Test the bundle with that image, and promote it again.";
  const refused = namedImages(tasks, settings)
    .filter((name) => own(bound.images.map, name) && !own(map, name))
    .map((name) =>
      problem("image_not_allowlisted", `The bundle's allowlist entry does not cover the image ${quote(name, 300)}.`, {
        hint,
      }),
    );
  return { images: { ...bound.images, map }, problems: [...bound.problems, ...refused] };
}
