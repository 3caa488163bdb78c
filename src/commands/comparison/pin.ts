import * as z from "zod";
import { problem } from "../../comparison/codes.ts";
import type { PinOptions } from "../../comparison/pin.ts";
import { PLAN_SCHEMAS } from "../../comparison/plan/schema.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { type Document, readDocument, rewriteDocument } from "../../core/document.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { plural } from "../../core/text.ts";
import { BUNDLE_SCHEMA } from "../../wdl/bundles/manifest.ts";
import { FIXTURE_SCHEMA } from "../../wdl/fixtures/schema.ts";
import { defineCommand, described } from "../define.ts";
import { configOption, pathSchema, sandboxOptions } from "../options.ts";
import { documentsAt } from "./documents.ts";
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

const SCHEMAS = Object.keys(PINNERS);

const pinnedSchema = z.object({ file: z.string(), changed: z.array(z.string()), written: z.boolean() });
type Pinned = z.output<typeof pinnedSchema>;

export default defineCommand({
  summary: "Fill in the hashes, sidecars, contigs and versions of plans, bundles and fixtures",
  positional: ["file"],
  input: z.strictObject({
    file: described(
      z.union([z.array(pathSchema).min(1), pathSchema]),
      "FILE...",
      "Plans, bundles or fixtures, or folders that hold them.",
    ),
    check: z.boolean().default(false).describe("Write nothing, and fail if a pin is missing or stale."),
    update: z.boolean().default(false).describe("Also replace pins that no longer hold."),
    ...locationOptions,
    ...sandboxOptions,
    config: configOption,
  }),
  output: z.object({
    ...pinnedSchema.partial().shape,
    files: z
      .array(pinnedSchema)
      .describe("Each file that could be pinned. A single one's fields are also given above."),
  }),
  async run({ file: given, check, ...options }, host) {
    if (check && options.update) fail(coreProblem("usage", "Give --check or --update, not both."));
    const found = documentsAt([given].flat(), SCHEMAS);
    const [files, problems]: [Pinned[], Problem[]] = [[], []];
    for (const file of found) {
      try {
        const { unpinned, ...pinned } = await pinFile(host, file, options, check);
        files.push(pinned);
        problems.push(...unpinned);
      } catch (error) {
        host.signal.throwIfAborted();
        problems.push(...problemsOf(error));
      }
    }
    if (files.length === 0) failIfAny(problems);
    return { ...(found.length === 1 && files[0]), files, problems };
  },
  view({ files, problems = [] }) {
    const [only] = files.length === 1 ? files : [];
    const filled = files.filter(({ written }) => written);
    return {
      outcome: problems.length > 0 ? "fail" : "pass",
      title: only ? stateOf(only) : `Checked the pins of ${plural(files.length, "file")}`,
      blocks: only
        ? filled.map(({ changed }) => ({ kind: "list", title: "Filled in", items: changed }))
        : [{ kind: "list", title: "Files", items: files.map(stateOf) }],
    };
  },
});

async function pinFile(host: Host, file: string, options: PinOptions, check: boolean) {
  const { schema } = readDocument(file, z.looseObject({ schema: z.enum(SCHEMAS) })).value;
  const { document, changed, save } = await (PINNERS[schema] as Pinner)(host, file, options);
  const written = !check && changed.length > 0;
  if (written) (save ?? (() => rewriteDocument(document, document.value)))();
  const unpinned = (check ? changed : []).map((at) =>
    problem("pin_missing", `${formatPath(at)} is not pinned.`, {
      ...document.locate(at),
      hint: "Run `benchlock pin` on this file.",
    }),
  );
  return { file, changed: changed.map(formatPath), written, unpinned };
}

function stateOf({ file, changed, written }: Pinned): string {
  if (written) return `Pinned ${file}`;
  return changed.length === 0 ? `Every pin of ${file} holds` : `${file} lacks ${plural(changed.length, "pin")}`;
}
