import { type Bundle, makeBundle } from "../../wdl/bundles/bundle.ts";
import { idFrom } from "../../wdl/bundles/manifest.ts";
import { entriesOf } from "./content.ts";
import type { Draft } from "./drafts.ts";

/** A revision as a bundle in memory. Like any other, it has no right to run until it is allowlisted. */
export function bundleOf(
  { name, content }: Draft,
  { id = idFrom(name), version }: { id?: string; version: string },
): Bundle {
  return makeBundle({ id, version, ...content.metadata, entrypoint: content.entrypoint }, entriesOf(content));
}
