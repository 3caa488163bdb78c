import * as z from "zod";
import { MiB } from "../../core/limits.ts";
import {
  confinedPathSchema,
  countSchema,
  digestSchema,
  FILLED_BY_PIN,
  mistakes,
  sha256Schema,
} from "../../core/schemas.ts";

export const BUNDLE_MANIFEST = "bundle.json";
/** Beside an installed bundle's manifest: where it came from, and with which digest. */
export const ORIGIN_FILE = ".origin.json";
export const BUNDLE_SCHEMA = "benchlock.bundle.v1";
export const MAX_BUNDLE_FILES = 512;
export const MAX_BUNDLE_FILE_BYTES = 2 * MiB;
export const MAX_BUNDLE_BYTES = 16 * MiB;

// Lower case only, so that two names never share a folder on a disk that ignores case.
const ID = "[a-z0-9][a-z0-9._-]{0,63}";
const VERSION = String.raw`(?:0|[1-9]\d{0,8})(?:\.(?:0|[1-9]\d{0,8})){2}(?:-[0-9a-z][0-9a-z-]{0,19}(?:\.[0-9a-z-]{1,20}){0,3})?`;

/** `id@version`, after an optional `origin:`. */
export const BUNDLE_NAME = new RegExp(`^(?:(${ID}):)?(${ID})@(${VERSION})$`);

export const bundleIdSchema = z
  .string()
  .regex(new RegExp(`^${ID}$`), "must be up to 64 lower-case letters, digits, dots, dashes and underscores");
export const bundleVersionSchema = z.string().regex(new RegExp(`^${VERSION}$`), "must be a version such as 1.2.0");
export const exactNameSchema = z.string().regex(new RegExp(`^${ID}@${VERSION}$`), "must be `id@version`");

export const SUMMARY_FORMATS = ["fastqc-summary", "samtools-flagstat"] as const;

export const bundleFileSchema = z.strictObject({
  path: confinedPathSchema,
  size: countSchema.max(MAX_BUNDLE_FILE_BYTES).register(mistakes, FILLED_BY_PIN),
  sha256: sha256Schema,
});

/** Metadata only. No field has a default, so a later version's additions cannot change an existing digest. */
export const bundleManifestSchema = z.strictObject({
  $schema: z.string().optional(),
  schema: z.literal(BUNDLE_SCHEMA),
  id: bundleIdSchema,
  version: bundleVersionSchema,
  description: z.string().max(2000).optional(),
  tags: z.array(z.string().min(1).max(64)).max(32).optional(),
  license: z.string().max(200).optional(),
  entrypoint: confinedPathSchema.describe("The file that holds the workflow."),
  imports: z
    .record(z.string().min(1), confinedPathSchema)
    .optional()
    .describe("From an import that is not a path beside its importer, such as a URL, to one of the files."),
  quant_check: z.boolean().optional().describe("False has the effect of miniwdl's `--no-quant-check`."),
  summaries: z
    .record(z.string().min(1), z.enum(SUMMARY_FORMATS))
    .optional()
    .describe("From a workflow output to the format that its files are summarised as."),
  files: z.array(bundleFileSchema).max(MAX_BUNDLE_FILES),
});

export const originSchema = z.strictObject({
  provider: z.enum(["local", "git", "trs"]),
  /** The commit, or the registry's address of the version. */
  revision: z.string().optional(),
  digest: digestSchema,
});

export type Origin = z.output<typeof originSchema>;
export type BundleManifest = z.output<typeof bundleManifestSchema>;
/** What an author chooses; the rest of a manifest follows from the files. */
export type BundleMetadata = Omit<BundleManifest, "schema" | "files">;
export type SummaryFormat = (typeof SUMMARY_FORMATS)[number];

/** The nearest bundle ID to a name that someone else chose. */
export function idFrom(name: string): string {
  const slug = name.toLowerCase().replace(/[^a-z0-9._]+/g, "-");
  return slug.replace(/^[^a-z0-9]+|-$/g, "").slice(0, 64) || "workflow";
}
