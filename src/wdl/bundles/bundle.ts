import { join } from "node:path";
import { type Digest, digestOf, sha256 } from "../../core/digest.ts";
import { type Document, formatDocument, parseDocument } from "../../core/document.ts";
import { decodeText } from "../../core/files.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { compareText, formatBytes, quote } from "../../core/text.ts";
import { problem } from "./codes.ts";
import { importsOf } from "./imports.ts";
import {
  BUNDLE_MANIFEST,
  BUNDLE_SCHEMA,
  type BundleManifest,
  type BundleMetadata,
  bundleManifestSchema,
  MAX_BUNDLE_BYTES,
  ORIGIN_FILE,
} from "./manifest.ts";

/** A bundle in memory, each of whose files matched its manifest. Use these bytes, and never read the folder again. */
export interface Bundle {
  /** `id@version`. */
  name: string;
  /** Over the manifest less `$schema`, and so over every file. */
  digest: Digest;
  manifest: BundleManifest;
  files: ReadonlyMap<string, Buffer>;
  /** Where it was read from. Only for problems' places. */
  folder: string;
}

const PIN_HINT =
  "If the change is meant, give the bundle a new version and run `benchlock pin --update` on its manifest.";

export function parseManifest(bytes: Uint8Array, folder: string): Document<BundleManifest> {
  const file = join(folder, BUNDLE_MANIFEST);
  const document = parseDocument(decodeText(bytes, file), file, bundleManifestSchema);
  failIfAny(listingProblems(document));
  return document;
}

/** Holds files against their manifest. `read` gives a listed file's bytes, or undefined when it is absent. */
export function verifyBundle(
  { value: { $schema, ...manifest } }: Document<BundleManifest>,
  folder: string,
  read: (path: string) => Buffer | undefined,
): Bundle {
  const files = new Map<string, Buffer>();
  const problems: Problem[] = [];
  for (const listed of manifest.files) {
    const bytes = read(listed.path);
    const file = join(folder, listed.path);
    if (!bytes) problems.push(missingProblem(folder, listed.path));
    else if (bytes.length === listed.size && sha256(bytes) === listed.sha256) files.set(listed.path, bytes);
    else {
      const hint = onlyLineEndsDiffer(bytes, listed.sha256)
        ? "Its line ends became CRLF. Mark the bundle `-text` in .gitattributes, and check it out again."
        : PIN_HINT;
      problems.push(problem("bundle_file_changed", `${quote(listed.path)} differs from its pin.`, { file, hint }));
    }
  }
  failIfAny([...problems, ...importProblems(manifest, files, folder)]);
  return { name: `${manifest.id}@${manifest.version}`, digest: digestOf(manifest), manifest, files, folder };
}

/** Pins files that are in memory. The result passes every check that a loaded bundle does. */
export function makeBundle(
  metadata: BundleMetadata,
  contents: Iterable<readonly [path: string, content: string | Uint8Array]>,
  folder = "",
): Bundle {
  const files = new Map([...contents].map(([path, content]) => [path, Buffer.from(content)]));
  const pins = [...files]
    .map(([path, bytes]) => ({ path, size: bytes.length, sha256: sha256(bytes) }))
    .sort((a, b) => compareText(a.path, b.path));
  const text = formatDocument({ schema: BUNDLE_SCHEMA, ...metadata, files: pins });
  return verifyBundle(parseManifest(Buffer.from(text), folder), folder, (path) => files.get(path));
}

export function missingProblem(folder: string, path: string): Problem {
  const details = { file: join(folder, path), hint: "Restore it, or take it off the list of files." };
  return problem("bundle_file_missing", `${quote(path)} is missing.`, details);
}

export function holdsWdl(path: string, { entrypoint }: Pick<BundleManifest, "entrypoint">): boolean {
  return path === entrypoint || path.endsWith(".wdl");
}

function onlyLineEndsDiffer(bytes: Buffer, pinned: string): boolean {
  return bytes.includes("\r\n") && sha256(bytes.toString().replaceAll("\r\n", "\n")) === pinned;
}

function listingProblems({ value: { files, entrypoint, imports = {} }, locate }: Document<BundleManifest>): Problem[] {
  const paths = files.map(({ path }) => path);
  const folded = [BUNDLE_MANIFEST, ORIGIN_FILE, ...paths.map((path) => path.toLowerCase())];
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const needed = [
    { path: entrypoint, at: ["entrypoint"] },
    ...Object.entries(imports).map(([uri, path]) => ({ path, at: ["imports", uri] })),
  ];
  const problems = needed
    .filter(({ path }) => !paths.includes(path))
    .map(({ path, at }) => unlisted(`${quote(path)} is not among the bundle's files.`, locate(at)));
  for (const [index, path] of paths.entries()) {
    if (folded.indexOf(path.toLowerCase()) === index + 2) continue;
    const details = { ...locate(["files", index]), hint: "List each file once, and leave the manifest out." };
    problems.push(problem("bundle_file_repeated", `The name ${quote(path)} is already taken.`, details));
  }
  if (total > MAX_BUNDLE_BYTES) {
    const message = `The files come to ${formatBytes(total)}; the limit is ${formatBytes(MAX_BUNDLE_BYTES)}.`;
    problems.push(problem("bundle_too_large", message, { ...locate(["files"]), hint: "Pass data as an input." }));
  }
  return problems;
}

function importProblems(manifest: BundleManifest, files: Bundle["files"], folder: string): Problem[] {
  const listed = new Set(manifest.files.map(({ path }) => path));
  return [...files]
    .filter(([path]) => holdsWdl(path, manifest))
    .flatMap(([importer, bytes]) =>
      importsOf(importer, bytes.toString(), manifest.imports)
        .filter(({ path }) => !listed.has(path))
        .map(({ uri, line }) =>
          unlisted(`The import ${quote(uri)} is not among the bundle's files.`, { file: join(folder, importer), line }),
        ),
    );
}

function unlisted(message: string, place: { file?: string; line?: number }): Problem {
  const hint = "Put the file in the bundle's folder, and run `benchlock pin` on its manifest.";
  return problem("bundle_file_unlisted", message, { ...place, hint });
}
