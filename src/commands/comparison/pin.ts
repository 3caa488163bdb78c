import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { problem } from "../../comparison/codes.ts";
import type { PinOptions } from "../../comparison/pin.ts";
import { PLAN_SCHEMAS } from "../../comparison/plan/schema.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { type Document, readDocument, rewriteDocument } from "../../core/document.ts";
import type { Host } from "../../core/host.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { fail } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { BUNDLE_SCHEMA } from "../../wdl/bundles/manifest.ts";
import { FIXTURE_SCHEMA } from "../../wdl/fixtures/schema.ts";
import { defineCommand, described } from "../define.ts";
import { configOption, pathSchema, sandboxOptions } from "../options.ts";
import { locationOptions } from "./options.ts";

/** Fills in a document's value in memory, and says where. A stale pin is a failure unless `update` is set. */
type Pinner = (
  host: Host,
  file: string,
  options: PinOptions,
) => Promise<{ document: Document<unknown>; changed: JsonPath[]; save?(): void }>;

const pinPlanFile: Pinner = async (host, file, options) => {
  const [{ readPlan }, { pinPlan }] = await Promise.all([
    import("../../comparison/plan/read.ts"),
    import("../../comparison/pin.ts"),
  ]);
  const document = readPlan(file, { unpinned: true });
  return { document, changed: (await pinPlan(host, document, options)).changed };
};

const pinBundleFile: Pinner = async (_, file, { update }) =>
  (await import("../../wdl/bundles/pin.ts")).pinBundle(file, update);

const pinFixtureFile: Pinner = async (host, file, { update }) =>
  (await import("../../wdl/fixtures/pin.ts")).pinFixture(host, file, update);

/** By the document's `schema` field. */
const PINNERS: Record<string, Pinner> = {
  ...Object.fromEntries(PLAN_SCHEMAS.map((schema) => [schema, pinPlanFile])),
  [BUNDLE_SCHEMA]: pinBundleFile,
  [FIXTURE_SCHEMA]: pinFixtureFile,
};

/** What a folder given in place of a file may hold. */
const FILE_NAMES = ["fixture.json", "bundle.json", "plan.json"];

export default defineCommand({
  summary: "Fill in the hashes, sidecars, contigs and versions of a plan, bundle or fixture",
  positional: ["file"],
  input: z.strictObject({
    file: described(pathSchema, "FILE", "The plan, or the bundle's or fixture's file or folder."),
    check: z.boolean().default(false).describe("Write nothing, and fail if a pin is missing or stale."),
    update: z.boolean().default(false).describe("Also replace pins that no longer hold."),
    root: locationOptions.root,
    ...sandboxOptions,
    config: configOption,
  }),
  output: z.object({ file: z.string(), changed: z.array(z.string()), written: z.boolean() }),
  async run({ file: given, check, ...options }, host) {
    if (check && options.update) fail(coreProblem("usage", "Give --check or --update, not both."));
    const inFolder = statSync(given).isDirectory() ? FILE_NAMES.map((name) => join(given, name)) : [];
    const file = inFolder.find((path) => statSync(path, { throwIfNoEntry: false })) ?? given;
    const { schema } = readDocument(file, z.looseObject({ schema: z.enum(Object.keys(PINNERS)) })).value;
    const { document, changed, save } = await (PINNERS[schema] as Pinner)(host, file, { ...options, slot: {} });
    const written = !check && changed.length > 0;
    if (written) (save ?? (() => rewriteDocument(document, document.value)))();
    const unpinned = (at: JsonPath) =>
      problem("pin_missing", `${formatPath(at)} is not pinned.`, {
        ...document.locate(at),
        hint: "Run `benchlock pin` on this file.",
      });
    return { file, changed: changed.map(formatPath), written, problems: check ? changed.map(unpinned) : [] };
  },
  view({ file, changed, written }) {
    if (written)
      return {
        outcome: "pass",
        title: `Pinned ${file}`,
        blocks: [{ kind: "list", title: "Filled in", items: changed }],
      };
    if (changed.length === 0) return { outcome: "pass", title: `Every pin of ${file} holds`, blocks: [] };
    return { outcome: "fail", title: `${file} lacks ${plural(changed.length, "pin")}`, blocks: [] };
  },
});
