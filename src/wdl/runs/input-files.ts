import { closeSync, existsSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import { type FileIdentity, openRegular } from "../../core/files.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { canonicalPath, isConfinedPath, isWithin } from "../../core/paths.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import { stager } from "../engine/snapshot-names.ts";
import { type BoundInput, type InputsDocument, mapPaths } from "../source/inputs.ts";
import { isUrl, type MappedFile, quoteUrl } from "../source/urls.ts";
import { problem } from "./codes.ts";

export interface InputFile {
  /** The first input that names it, as in `reads[0]`. */
  input: string;
  /** With every link resolved. */
  real: string;
  /** Which of the input roots holds it, and where: the same on every machine that mounts them. */
  root: number;
  path: string;
  /** Its run-owned name among the snapshots. */
  staged: string;
  identity: FileIdentity;
}

export interface LocatedInputs {
  /** Those in a `Directory` too. */
  files: InputFile[];
  /** The `staged` name of each `Directory` and of each folder in one, which may be empty. */
  folders: string[];
  /** With each file as its `staged` name. */
  staged: BoundInput[];
  problems: Problem[];
}

type Directory = Pick<LocatedInputs, "files" | "folders"> & { staged: string };

/** Finds every file that the inputs name. None is read, and a mapped URL stays as it is. */
export function locateInputs(
  document: InputsDocument,
  bound: readonly BoundInput[],
  roots: readonly string[],
  mapped: readonly MappedFile[] = [],
): LocatedInputs {
  const files = new Map<string, InputFile>();
  const directories = new Map<string, Directory>();
  const problems: Problem[] = [];
  const stage = stager();
  const mapKeys = new Set<string>();
  const locate =
    ({ key, name }: BoundInput) =>
    (text: string, at: JsonPath, kind: string, isKey: boolean) => {
      if (kind === "File" && mapped.some(({ url }) => url === text)) return text;
      const input = formatPath([name, ...at]).replace(/^\["(.*?)"\]/, "$1");
      try {
        requireLocal(text);
        const named = resolve(dirname(document.file), text);
        if (isKey) {
          const entry = JSON.stringify([name, at.slice(0, -1), named]);
          if (mapKeys.has(entry))
            fail(problem("input_repeated", "An earlier key of this map names the same file.", { hint: "Keep one." }));
          mapKeys.add(entry);
        }
        if (kind === "Directory") {
          const directory = directories.get(named) ?? listDirectory(input, named, stage(named), roots);
          directories.set(named, directory);
          return directory.staged;
        }
        const file = files.get(named) ?? { input, ...confine(named, roots), staged: stage(named) };
        files.set(named, file);
        return file.staged;
      } catch (error) {
        const place = document.locate([key, ...at]);
        problems.push(...problemsOf(error).map((it) => ({ ...it, ...place, message: `${input}: ${it.message}` })));
        return text;
      }
    };
  const staged = bound.map((it) => ({ ...it, value: mapPaths(it.shape, it.value, locate(it)) }));
  const listed = [...directories.values()];
  return {
    files: [...files.values(), ...listed.flatMap((it) => it.files)],
    folders: listed.flatMap((it) => it.folders),
    staged,
    problems,
  };
}

/** The inputs for a run whose snapshots lie in `folder`. */
export function valuesUnder(folder: string, staged: readonly BoundInput[]): Record<string, unknown> {
  return Object.fromEntries(
    staged.map(({ name, shape, value }) => [name, mapPaths(shape, value, (it) => (isUrl(it) ? it : join(folder, it)))]),
  );
}

function requireLocal(text: string): void {
  if (isUrl(text))
    fail(
      problem("input_not_local", `${quoteUrl(text)} is a URL, and nothing is fetched.`, {
        hint: "Copy it into an input root, or list a copy under `files` in benchlock.json.",
      }),
    );
}

/** Everything in a folder, under its own name, by which a tool looks for it. Each link is held to the roots. */
function listDirectory(input: string, top: string, staged: string, roots: readonly string[]): Directory {
  const found: Directory = { staged, files: [], folders: [] };
  const visit = (named: string, place: string, above: readonly string[]) => {
    const { real } = placeInRoots(named, roots);
    if (above.includes(real))
      fail(problem("input_folder_unusable", `${quote(place)} is a link to a folder that holds it.`));
    found.folders.push(place);
    for (const name of listFolder(real)) {
      const [entry, inner] = [join(real, name), `${place}/${name}`];
      if (!isConfinedPath(inner))
        fail(
          problem("input_folder_unusable", `${quote(inner)} is too long, or has a control character or a backslash.`),
        );
      if (statSync(entry).isDirectory()) visit(entry, inner, [...above, real]);
      else found.files.push({ input: input + inner.slice(staged.length), ...confine(entry, roots), staged: inner });
    }
  };
  if (!statSync(placeInRoots(top, roots).real).isDirectory())
    fail(problem("input_wrong_type", "This is a file, and the input is a Directory."));
  visit(top, staged, []);
  return found;
}

function placeInRoots(named: string, roots: readonly string[]): { real: string; root: number } {
  const real = canonicalPath(named);
  const root = roots.findIndex((folder) => isWithin(folder, real));
  if (root >= 0) return { real, root };
  const message = `This file ${real === named ? "lies" : "is reached through a link, and lies"} outside the input roots.`;
  const hint = "Relative paths resolve from the inputs file. The settings' `input_roots` say what may be read.";
  return fail(problem("input_outside_roots", message, { hint }));
}

function confine(named: string, roots: readonly string[]): Omit<InputFile, "input" | "staged"> {
  const { real, root } = placeInRoots(named, roots);
  const { fd, identity } = openRegular(real, { noFollow: true });
  try {
    // A folder on the way could have become a link since it was resolved. The kernel knows what was really opened.
    const handle = `/proc/self/fd/${fd}`;
    if ((existsSync(handle) ? readlinkSync(handle) : realpathSync.native(real)) !== real)
      fail(problem("input_replaced", "The file was moved while it was being opened."));
  } finally {
    closeSync(fd);
  }
  return { real, root, path: relative(roots[root] as string, real), identity };
}
