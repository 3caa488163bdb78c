import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { type Document, parseDocument, readDocument } from "../core/document.ts";
import { digestSchema, sha256Schema } from "../core/schemas.ts";
import { slurmSettingsSchema } from "../execution/slurm/settings.ts";
import { PINNED_IMAGE } from "../isolation/image-names.ts";
import { exactNameSchema } from "./bundles/manifest.ts";
import { suppressionSchema } from "./source/lint-rules.ts";
import { type FileMap, isUrl } from "./source/urls.ts";

export const SETTINGS_FILE = "benchlock.json";

const path = z.string().min(1);
const amount = z.int().positive();
const localCopySchema = z.strictObject({ path, sha256: sha256Schema });

const pinnedImageSchema = z.string().regex(PINNED_IMAGE, "must be a reference by digest or a local image ID");

/** From the image that a task names to the one that runs. */
export const imageMapSchema = z.record(z.string().min(1), pinnedImageSchema);

export const urlPinsSchema = z
  .record(z.string(), sha256Schema)
  .optional()
  .describe("The hash of the local copy that stands for each URL that the WDL names.");

export const budgetsSchema = z.strictObject({
  cpus: z.number().positive().describe("The most CPUs for one task."),
  memory_bytes: amount.describe("The most memory for one task."),
  processes: amount.describe("The most processes and threads in one task."),
  task_seconds: amount.describe("The longest that one task may take."),
  wall_seconds: amount.describe("The longest that the whole workflow may take."),
  log_bytes: amount.describe("The most that one task may log."),
  tasks: amount.describe("The most tasks in one workflow, scattered ones included."),
  artifacts: amount.describe("The most output files."),
  artifact_bytes: amount.describe("The largest output file."),
  output_bytes: amount.describe("The most bytes of all output files together."),
  input_bytes: amount.describe("The most bytes of all input files together."),
});

export const allowlistEntrySchema = z.strictObject({
  bundle: exactNameSchema,
  digest: digestSchema.describe("The bundle's digest."),
  images: z.array(pinnedImageSchema).describe("The images that its tasks may run."),
  evidence: digestSchema.optional().describe("The manifest digest of the fixture test that it was promoted on."),
});

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  input_roots: z.array(path).default([]).describe("The folders that approved runs may read inputs from."),
  runs_root: path.optional().describe("The private folder that holds approved runs."),
  store_root: path.optional().describe("The private folder that holds installed bundles and drafts."),
  allowlist: z.array(allowlistEntrySchema).default([]).describe("Bundles that may run, besides the built-in list."),
  budgets: budgetsSchema.partial().default({}),
  images: imageMapSchema.default({}).describe("From the image that a task names to a digest reference or image ID."),
  default_image: z.string().min(1).optional().describe("The image of a task that names none."),
  imports: z
    .record(z.string().min(1), localCopySchema)
    .default({})
    .describe("From an import's URL to its vendored copy. Nothing is ever fetched."),
  files: z
    .record(z.string().refine(isUrl, "must be a URL"), localCopySchema)
    .default({})
    .describe("From a URL that WDL names as a `File`, such as `gs://…`, to a local copy. Nothing is ever fetched."),
  import_paths: z.array(path).default([]).describe("Folders to look in for imports, as miniwdl's `--path`."),
  quant_check: z.boolean().default(true).describe("False has the effect of miniwdl's `--no-quant-check`."),
  suppress_lint: z.array(suppressionSchema).default([]).describe("Lint that `wdl check` leaves out."),
  slurm: slurmSettingsSchema.optional().describe("How jobs are submitted with `--executor slurm`."),
  draft_testing: z.boolean().default(false).describe("Lets drafts be tested against fixtures."),
});

export type Budgets = z.output<typeof budgetsSchema>;
export type AllowlistEntry = z.output<typeof allowlistEntrySchema>;

/** The operator's settings, with every path absolute. `file` is absent when there is no settings file. */
export type Settings = z.output<typeof settingsSchema> & { file?: string };

/** Reads the named file, or else `./benchlock.json` when that exists. */
export function loadSettings(config?: string): Settings {
  if (config === undefined && !existsSync(SETTINGS_FILE)) return settingsSchema.parse({}, { jitless: true });
  return anchored(readDocument(config ?? SETTINGS_FILE, settingsSchema));
}

/** Settings from text that stands for `file`, such as its version in another commit. */
export function parseSettings(text: string, file: string): Settings {
  return anchored(parseDocument(text, file, settingsSchema));
}

function anchored({ file, value }: Document<z.output<typeof settingsSchema>>): Settings {
  const at = (relative: string) => resolve(dirname(file), relative);
  // The folder's own name is no pattern.
  const patternAt = (pattern: string) => resolve(resolve(dirname(file)).replace(/[\\*?()[\]{}]/g, "\\$&"), pattern);
  const copiesAt = (copies: FileMap) =>
    Object.fromEntries(Object.entries(copies).map(([url, it]) => [url, { ...it, path: at(it.path) }]));
  return {
    ...value,
    file,
    input_roots: value.input_roots.map(at),
    runs_root: value.runs_root && at(value.runs_root),
    store_root: value.store_root && at(value.store_root),
    imports: copiesAt(value.imports),
    files: copiesAt(value.files),
    import_paths: value.import_paths.map(at),
    suppress_lint: value.suppress_lint.map(({ rule, paths }) => ({ rule, paths: paths?.map(patternAt) })),
  };
}
