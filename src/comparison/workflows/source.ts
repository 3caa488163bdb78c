import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Host } from "../../core/host.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { BUNDLE_NAME } from "../../wdl/bundles/manifest.ts";
import { resolveBundle } from "../../wdl/bundles/resolve.ts";
import type { Settings } from "../../wdl/settings.ts";
import type { Miniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { type Description, describeSource } from "../../wdl/source/describe.ts";
import { bundleSource, diskSource, resolveSource, type WdlSource } from "../../wdl/source/source.ts";
import { problem } from "../codes.ts";
import { locateFile } from "../inputs/locate.ts";
import { type Locations, requiredPath } from "../inputs/locations.ts";
import { truthSideHashes } from "../plan/bindings.ts";
import type { PlanDocument } from "../plan/read.ts";
import { isSlot } from "../plan/tool-schema.ts";
import { fillInputs, type PlanWorkflow } from "../plan/workflows.ts";

/** All that it takes to read a plan's WDL. No data file is needed. */
export interface Reader {
  host: Host;
  plan: PlanDocument;
  locations: Locations;
  settings: Settings;
  miniwdl: Miniwdl;
}

/** No plan can hold a NUL, so a path that starts like this came from a placeholder. */
export const MARK = "\0/";

/** The inputs as miniwdl should judge them before any file is read. */
export function markedInputs(workflow: PlanWorkflow): Record<string, unknown> {
  return fillInputs(workflow, ({ input, name }) => `${MARK}${input}/${name}`);
}

export function describeWorkflow({ miniwdl }: Reader, workflow: PlanWorkflow, source: WdlSource, mapped?: string[]) {
  return describeSource(miniwdl, source, { inputs: markedInputs(workflow), mapped });
}

/** The workflow's WDL. No file with the bytes of a truth-side one gets as far as the parser, whose errors quote it. */
export function openSource(reader: Reader, workflow: PlanWorkflow): WdlSource {
  const source = unguarded(reader, workflow);
  const truth = truthSideHashes(reader.plan.value);
  return {
    ...source,
    read(uri, importer) {
      const file = source.read(uri, importer);
      const twin = truth.get(file.sha256);
      return twin ? fail(problem("truth_alias", `${quote(uri)} has the same bytes as ${twin}.`)) : file;
    },
  };
}

function unguarded({ host, plan, locations, settings }: Reader, { fields: { source }, sources }: PlanWorkflow) {
  if ("bundle" in source) {
    const name = BUNDLE_NAME.test(source.bundle) ? source.bundle : resolve(dirname(plan.file), source.bundle);
    return bundleSource(resolveBundle(host, settings, name));
  }
  const entry = sources[0] && locateFile(plan, locations, sources[0]);
  if (entry && "code" in entry) fail(entry);
  const path = requiredPath(plan.file, locations, source);
  return isSlot(source) ? resolveSource(host, settings, path) : diskSource(path, settings);
}

/** How the text that was loaded differs from what the plan pins. A slot has no pin. */
export function sourceProblems(
  { plan, locations }: Reader,
  { fields: { source }, sources, at }: PlanWorkflow,
  { bundle }: WdlSource,
  { files }: Description,
): Problem[] {
  if (isSlot(source)) return [];
  const place = plan.locate([...at, "source"]);
  const mismatch = (name: string, found: string, pinned?: string) => {
    const hint = "Restore it or, if the change is meant, run `benchlock pin --update PLAN`.";
    return problem("hash_mismatch", `${name} has the hash ${found}, and the plan pins ${pinned}.`, { ...place, hint });
  };
  if ("bundle" in source)
    return bundle && bundle.digest !== source.digest ? [mismatch(bundle.name, bundle.digest, source.digest)] : [];
  const pins = sources.map((file) => locateFile(plan, locations, file)).filter((it) => "real" in it);
  return files.flatMap(({ name, file, sha256 }) => {
    const pin = pins.find(({ real }) => real === realpathSync.native(file))?.file;
    if (pin) return pin.sha256 === sha256 ? [] : [mismatch(quote(name), sha256, pin.sha256)];
    const details = { ...place, hint: "Run `benchlock pin` on the plan." };
    return [problem("pin_missing", `The workflow imports ${quote(name)}, which the plan does not pin.`, details)];
  });
}
