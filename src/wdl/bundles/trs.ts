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
const filesSchema = z.array(
  z.looseObject({
    // Registries differ on whether a path starts with a slash.
    path: z
      .string()
      .transform((path) => path.replace(/^\//, ""))
      .pipe(confinedPathSchema),
    file_type: z.string(),
    checksum: z.union([checksumSchema, z.array(checksumSchema)]).nullish(),
  }),
);

/** Makes a bundle of a snapshot's descriptors, each of which must match the registry's checksum. */
export function readTrsSnapshot(folder: string, read: (path: string) => Buffer | undefined) {
  const answer = <Value>(name: string, schema: z.ZodType<Value>) => {
    const file = join(folder, name);
    const bytes = read(name) ?? fail(problem("snapshot_incomplete", `The snapshot has no ${name}.`, { file }));
    return parseDocument(decodeText(bytes, file), file, schema).value;
  };
  const version = answer(TRS_VERSION, versionSchema);
  const descriptors = answer(TRS_FILES, filesSchema)
    .filter(({ file_type }) => file_type.endsWith("_DESCRIPTOR"))
    .map((listed) => ({ ...listed, bytes: read(listed.path) }));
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

function descriptorProblems(
  { path, checksum, bytes }: z.output<typeof filesSchema>[number] & { bytes?: Buffer },
  folder: string,
): Problem[] {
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
