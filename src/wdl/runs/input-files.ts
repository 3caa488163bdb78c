import { closeSync, existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import { type FileIdentity, openRegular } from "../../core/files.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail, type Problem } from "../../core/problems.ts";
import { type BoundInput, type InputsDocument, mapPaths } from "../source/inputs.ts";
import { quoteUrl } from "../source/urls.ts";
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

const MAX_NAME = 250;
/** A long part between dots is cut by itself, so that a file and its index lose the same letters. */
const MAX_PART = 200;

/** Finds every file that the inputs name. None is read. */
export function locateInputs(
  document: InputsDocument,
  bound: readonly BoundInput[],
  roots: readonly string[],
): LocatedInputs {
  const files = new Map<string, InputFile>();
  const problems: Problem[] = [];
  const stage = stager();
  const mapKeys = new Set<string>();
  const locate =
    ({ key, name }: BoundInput) =>
    (text: string, at: JsonPath, kind: string, isKey: boolean) => {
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
    staged.map(({ name, shape, value }) => [name, mapPaths(shape, value, (it) => join(folder, it))]),
  );
}

function requireLocalFile(text: string, kind: string): void {
  if (kind === "Directory")
    fail(
      problem("input_is_folder", "A folder cannot be bound to an approval.", {
        hint: "Pass its files, or an archive.",
      }),
    );
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(text))
    fail(
      problem("input_not_local", `${quoteUrl(text)} is a URL, and nothing is fetched.`, {
        hint: "Copy it into an input root first.",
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

/**
 * Names that no task's shell can misread. Files from one folder stay neighbours and keep their endings, so that a
 * tool finds an index beside its file. Stems that become alike go to separate folders, so that it finds no other's.
 */
function stager(): (named: string) => string {
  const folders = new Map<string, number>();
  /** From a folder and a safe stem to the stem as it was spelled. */
  const spellings = new Map<string, string>();
  return (named) => {
    const parts = basename(named).split(".");
    const stems = parts.map((_, index) => parts.slice(0, index + 1).join("."));
    for (let attempt = 0; ; attempt++) {
      const key = `${attempt}:${dirname(named)}`;
      const folder = folders.get(key) ?? folders.size;
      const place = (stem: string) => `${folder}/${safeName(stem)}`;
      if (stems.some((stem) => (spellings.get(place(stem)) ?? stem) !== stem)) continue;
      folders.set(key, folder);
      for (const stem of stems) spellings.set(place(stem), stem);
      return place(basename(named));
    }
  };
}

/** Letters outside ASCII lose their accents or are spelled as code points, so that samples stay told apart. */
function safeName(name: string): string {
  return name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^\w.+-]/gu, (it) => (it < "\x80" ? "_" : `u${it.codePointAt(0)?.toString(16)}`))
    .replace(/[^.]+/g, (part) => part.slice(-MAX_PART))
    .slice(-MAX_NAME)
    .replace(/^[.-]/, "_");
}
