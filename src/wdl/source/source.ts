import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, posix, relative, resolve, sep } from "node:path";
import { type Sha256, sha256 } from "../../core/digest.ts";
import { decodeText, readBounded } from "../../core/files.ts";
import { type Host, mayRead } from "../../core/host.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import type { Bundle } from "../bundles/bundle.ts";
import { namesBundle, resolveBundle } from "../bundles/resolve.ts";
import { problem } from "../codes.ts";
import type { Settings } from "../settings.ts";

export interface SourceFile {
  /** Its URL, or its path from the entry's folder or the bundle's root. It ends as its import does: miniwdl insists. */
  name: string;
  /** Where a person finds it. */
  file: string;
  text: string;
  /** Of the file as it is stored, whatever its line ends. */
  sha256: Sha256;
}

/** A WDL document and the only way to its imports. */
export interface WdlSource {
  entry: string;
  quantCheck: boolean;
  bundle?: Bundle;
  /** Finds the entry, or an import as it is written in the file named `importer`. Throws a `Failure`. */
  read(uri: string, importer?: string): SourceFile;
}

export type DiskOptions = Pick<Settings, "imports" | "import_paths" | "quant_check"> & Pick<Host, "agent">;

export interface MemoryOptions {
  /** From an import as it is written to one of the files. */
  imports?: Readonly<Record<string, string>>;
  quant_check?: boolean;
  /** Put before the files' paths in problems. */
  folder?: string;
}

const REMOTE = /^(?!file:)[a-z][a-z0-9+.-]*:\/\//i;

/** A `.wdl` file, a bundle's folder or `id@version`. */
export function resolveSource(
  host: Pick<Host, "installRoot" | "agent">,
  settings: Settings,
  source: string,
): WdlSource {
  return namesBundle(source)
    ? bundleSource(resolveBundle(host, settings, source))
    : diskSource(source, { ...settings, agent: host.agent });
}

export function bundleSource(bundle: Bundle): WdlSource {
  const { entrypoint, imports, quant_check } = bundle.manifest;
  return { ...memorySource(bundle.files, entrypoint, { imports, quant_check, folder: bundle.folder }), bundle };
}

/** A closed set of files, by their relative paths. The disk is never looked at. */
export function memorySource(
  files: Iterable<readonly [path: string, content: string | Uint8Array]>,
  entry: string,
  { imports, quant_check = true, folder = "" }: MemoryOptions = {},
): WdlSource {
  const contents = new Map(files);
  const paths = new Map<string | undefined, string>();
  return {
    entry,
    quantCheck: quant_check,
    read(uri, importer) {
      const mapped = own(imports, uri);
      if (!mapped) requireLocal(uri, "Add a copy of it to the files, and import that.");
      const path = mapped ?? posix.join(posix.dirname(paths.get(importer) ?? ""), uri);
      const content = contents.get(path) ?? fail(missing(uri, "Add it to the files, or correct the path."));
      const name = mapped && !path.endsWith(posix.basename(uri)) ? uri : path;
      paths.set(name, path);
      return sourceFile(name, join(folder, path), Buffer.from(content));
    },
  };
}

/** A file and whatever it imports. Each is read once, so that a run gets the very text that was planned. */
export function diskSource(path: string, options: DiskOptions): WdlSource {
  requireImportPaths(options.import_paths);
  const entry = basename(path);
  const known = new Map([[entry, sourceFile(entry, path, readBounded(path, MAX_DOCUMENT_BYTES))]]);
  const found = new Map<string, SourceFile>();
  const folder = dirname(path);

  function local(uri: string, importer: string): SourceFile {
    requireLocal(uri, "Save a copy, and list it with its SHA-256 under `imports` in benchlock.json.");
    // miniwdl's order: beside the importer, then the last import path first.
    const beside = dirname(known.get(importer)?.file ?? path);
    const candidates = [beside, ...options.import_paths.toReversed()].map((it) => join(it, uri));
    const file =
      candidates.find((it) => mayRead(options, it) && existsSync(it)) ??
      fail(missing(uri, "Correct the path, check out the submodule that holds it, or add its folder with --path."));
    // A syntax error quotes its file, so an import must not be a way to show any other kind.
    if (!realpathSync(file).toLowerCase().endsWith(".wdl")) fail(outside(uri, "is not a .wdl file"));
    const name = relative(folder, resolve(file)).replaceAll(sep, "/");
    return known.get(name) ?? sourceFile(name, file, readBounded(file, MAX_DOCUMENT_BYTES));
  }

  function find(uri: string, importer: string): SourceFile {
    const url = REMOTE.test(importer) && !REMOTE.test(uri) ? new URL(uri, importer).href : uri;
    const pin = own(options.imports, url);
    return pin ? (known.get(url) ?? vendored(url, pin)) : local(url, importer);
  }

  return {
    entry,
    quantCheck: options.quant_check,
    read(uri, importer) {
      if (importer === undefined) return known.get(entry) as SourceFile;
      const key = JSON.stringify([uri, importer]);
      const file = found.get(key) ?? find(uri, importer);
      found.set(key, file);
      known.set(file.name, file);
      return file;
    },
  };
}

/** Passing over a misspelt folder could take an import from another, which holds a file of the same name. */
function requireImportPaths(folders: readonly string[]): void {
  const hint = "Correct --path or `import_paths`, or check out the submodule that holds it.";
  failIfAny(
    folders
      .filter((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      .map((folder) =>
        problem("wdl_import_path_missing", `There is no folder ${quote(folder, 300)} to import from.`, { hint }),
      ),
  );
}

function vendored(url: string, pin: Settings["imports"][string]): SourceFile {
  const bytes = readBounded(pin.path, MAX_DOCUMENT_BYTES);
  if (sha256(bytes) === pin.sha256) return sourceFile(url, pin.path, bytes);
  const hint = `Restore the file, or if the change is meant, pin it as ${sha256(bytes)}.`;
  return fail(
    problem("wdl_import_changed", `The copy of ${quote(url)} differs from its pin.`, { file: pin.path, hint }),
  );
}

/** miniwdl opens files as text, so line ends never reach its parser or a task's command. */
function sourceFile(name: string, file: string, bytes: Uint8Array): SourceFile {
  return { name, file, text: decodeText(bytes, file).replace(/\r\n?/g, "\n"), sha256: sha256(bytes) };
}

function requireLocal(uri: string, hint: string): void {
  if (REMOTE.test(uri)) fail(problem("wdl_import_remote", `The import ${quote(uri, 300)} is never fetched.`, { hint }));
  if (/^(\/|file:)/i.test(uri)) fail(outside(uri, "is an absolute path"));
}

function missing(uri: string, hint: string) {
  return problem("wdl_import_missing", `There is no file ${quote(uri)} to import.`, { hint });
}

function outside(uri: string, fault: string) {
  const hint = "Import a .wdl file by a path relative to this one, or to a folder given with --path.";
  return problem("wdl_import_outside", `The import ${quote(uri)} ${fault}.`, { hint });
}
