import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../core/digest.ts";
import { parseDocument } from "../../core/document.ts";
import { decodeText } from "../../core/files.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { confinedPathSchema } from "../../core/schemas.ts";
import { quote } from "../../core/text.ts";
import { makeBundle, missingProblem } from "./bundle.ts";
import { problem } from "./codes.ts";
import { bundleVersionSchema, idFrom } from "./manifest.ts";

/** The saved answers of a GA4GH Tool Registry to `/tools/ID/versions/VERSION` and to `…/WDL/files`. */
export const TRS_VERSION = "trs-version.json";
const TRS_FILES = "trs-files.json";

const versionSchema = z.looseObject({ id: z.string().min(1), name: z.string().nullish(), url: z.string().min(1) });
const checksumSchema = z.looseObject({ type: z.string(), checksum: z.string() });
// Registries differ on whether a path starts with a slash.
const pathSchema = z.string().transform((path) => path.replace(/^\//, ""));
const fileSchema = z.looseObject({
  path: pathSchema,
  dockstore_absolute_path: pathSchema.nullish(),
  file_type: z.string(),
  checksum: z.union([checksumSchema, z.array(checksumSchema)]).nullish(),
});
type Listed = z.output<typeof fileSchema>;

/** Makes a bundle of a snapshot's descriptors, each of which must match the registry's checksum. */
export function readTrsSnapshot(folder: string, read: (path: string) => Buffer | undefined) {
  const answer = <Value>(name: string, schema: z.ZodType<Value>) => {
    const file = join(folder, name);
    const bytes = read(name) ?? fail(problem("snapshot_incomplete", `The snapshot has no ${name}.`, { file }));
    return parseDocument(decodeText(bytes, file), file, schema).value;
  };
  const version = answer(TRS_VERSION, versionSchema);
  const listed = answer(TRS_FILES, z.array(fileSchema)).filter(({ file_type }) => file_type.endsWith("_DESCRIPTOR"));
  const descriptors = readDescriptors(listed, folder, read);
  const primary = descriptors.find(({ file_type }) => file_type === "PRIMARY_DESCRIPTOR");
  if (!primary)
    fail(problem("snapshot_incomplete", "No file is the primary descriptor.", { file: join(folder, TRS_FILES) }));
  failIfAny(descriptors.flatMap((descriptor) => descriptorProblems(descriptor, folder)));
  const bundle = makeBundle(
    { ...nameOf(version), entrypoint: primary.path },
    descriptors.map(({ path, bytes }) => [path, bytes as Buffer]),
    folder,
  );
  return { ...bundle, origin: "trs" as const, revision: version.url };
}

/**
 * Dockstore lists each path from the primary descriptor's folder, so a file beside that folder is `../tasks/x.wdl`.
 * Such a workflow keeps the layout of its repository, in the snapshot and in the bundle.
 */
function readDescriptors(listed: Listed[], folder: string, read: (path: string) => Buffer | undefined) {
  const isConfined = (path: unknown): path is string => confinedPathSchema.safeParse(path).success;
  const outside = listed.find(({ path }) => !isConfined(path));
  return listed.map((file) => {
    const inRepository = isConfined(file.dockstore_absolute_path) ? file.dockstore_absolute_path : undefined;
    const path = outside ? inRepository : file.path;
    if (path) return { ...file, path, bytes: (inRepository ? read(inRepository) : undefined) ?? read(path) };
    const message = `${quote(outside?.path ?? "")} is not in the workflow's folder, and the list does not say where it is.`;
    const hint = "Save the list again, or make a bundle from a clone with `benchlock bundle init`.";
    return fail(problem("snapshot_incomplete", message, { file: join(folder, TRS_FILES), hint }));
  });
}

function descriptorProblems({ path, checksum, bytes }: Listed & { bytes?: Buffer }, folder: string): Problem[] {
  const file = join(folder, path);
  const expected = [checksum ?? []].flat().find(({ type }) => /^sha-?256$/i.test(type))?.checksum;
  if (!bytes) return [missingProblem(folder, path)];
  if (!expected) {
    const details = { file, hint: "Review the files, and make a bundle of them with `benchlock bundle init`." };
    return [problem("snapshot_incomplete", `The registry gave no SHA-256 for ${quote(path)}.`, details)];
  }
  if (sha256(bytes) === expected.toLowerCase()) return [];
  const details = { file, hint: "Download the files and their list again, together." };
  return [problem("bundle_file_changed", `${quote(path)} differs from the registry's checksum.`, details)];
}

/** A version such as a branch's name becomes a pre-release of 0.0.0. */
function nameOf({ id, name, url }: z.output<typeof versionSchema>): { id: string; version: string } {
  const tool = /\/tools\/(.+)\/versions\//.exec(url)?.[1] ?? id.replace(/:[^:]*$/, "");
  const label = name ?? id.replace(/.*:/, "");
  const version = label.replace(/^v(?=\d)/, "").toLowerCase();
  return {
    id: idFrom(tool.split(/\/|%2F/i).at(-1) ?? ""),
    version: bundleVersionSchema.safeParse(version).success
      ? version
      : `0.0.0-${idFrom(label).replace(/[._]/g, "-").slice(0, 20)}`,
  };
}
