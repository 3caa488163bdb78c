import { closeSync, existsSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import { type FileIdentity, openRegular } from "../../core/files.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail, type Problem } from "../../core/problems.ts";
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
  files: InputFile[];
  /** With each file as its `staged` name. */
  staged: BoundInput[];
  problems: Problem[];
}

/** Finds every file that the inputs name. None is read, and a mapped URL stays as it is. */
export function locateInputs(
  document: InputsDocument,
  bound: readonly BoundInput[],
  roots: readonly string[],
  mapped: readonly MappedFile[] = [],
): LocatedInputs {
  const files = new Map<string, InputFile>();
  const problems: Problem[] = [];
  const stage = stager();
  const mapKeys = new Set<string>();
  const locate =
    ({ key, name }: BoundInput) =>
    (text: string, at: JsonPath, kind: string, isKey: boolean) => {
      if (kind === "File" && mapped.some(({ url }) => url === text)) return text;
      const input = formatPath([name, ...at]).replace(/^\["(.*?)"\]/, "$1");
      try {
        requireLocalFile(text, kind);
        const named = resolve(dirname(document.file), text);
        if (isKey) {
          const entry = JSON.stringify([name, at.slice(0, -1), named]);
          if (mapKeys.has(entry))
            fail(problem("input_repeated", "An earlier key of this map names the same file.", { hint: "Keep one." }));
          mapKeys.add(entry);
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
  return { files: [...files.values()], staged, problems };
}

/** The inputs for a run whose snapshots lie in `folder`. */
export function valuesUnder(folder: string, staged: readonly BoundInput[]): Record<string, unknown> {
  return Object.fromEntries(
    staged.map(({ name, shape, value }) => [name, mapPaths(shape, value, (it) => (isUrl(it) ? it : join(folder, it)))]),
  );
}

function requireLocalFile(text: string, kind: string): void {
  if (kind === "Directory")
    fail(
      problem("input_is_folder", "A folder cannot be bound to an approval.", {
        hint: "Pass its files, or an archive.",
      }),
    );
  if (isUrl(text))
    fail(
      problem("input_not_local", `${quoteUrl(text)} is a URL, and nothing is fetched.`, {
        hint: "Copy it into an input root, or list a copy under `files` in benchlock.json.",
      }),
    );
}

function confine(named: string, roots: readonly string[]): Omit<InputFile, "input" | "staged"> {
  const real = canonicalPath(named);
  const root = roots.findIndex((folder) => isWithin(folder, real));
  if (root < 0) {
    const message = `This file ${real === named ? "lies" : "is reached through a link, and lies"} outside the input roots.`;
    const hint = "Relative paths resolve from the inputs file. The settings' `input_roots` say what may be read.";
    fail(problem("input_outside_roots", message, { hint }));
  }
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
