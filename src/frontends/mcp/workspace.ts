import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative, resolve, sep } from "node:path";
import { problem } from "../../authoring/codes.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { BUNDLE_NAME } from "../../wdl/bundles/manifest.ts";
import type { Settings } from "../../wdl/settings.ts";
import { findFiles } from "../../wdl/source/find-files.ts";

/** A parser quotes what it cannot read, so it is given no other kind of file. */
const SHARED_FILE = /\.wdl$|(?:^|[/\\.])fixture\.json$|(?:^|[/\\])bundle\.json$/i;

/** The part of the disk that an agent may name: one folder, less what is hidden or private in it. */
export class Workspace {
  readonly root: string;
  readonly #readable: string[];
  readonly #private: string[];

  constructor(named: string | undefined, { file, store_root, runs_root, import_paths }: Settings) {
    this.root = canonicalPath(named ?? dirname(file ?? "."));
    if (!statSync(this.root).isDirectory())
      fail(coreProblem("usage", "The workspace is not a folder.", { file: named }));
    // Some clients start their servers there, whatever the project.
    if (named === undefined && isWithin(this.root, canonicalPath(homedir()))) {
      const hint = "Name the project's folder with --workspace.";
      fail(coreProblem("usage", "The workspace would hold your whole home folder.", { hint }));
    }
    this.#readable = [this.root, ...import_paths.map(canonicalPath)];
    this.#private = [store_root, runs_root].flatMap((it) => (it ? [canonicalPath(it)] : []));
  }

  /** Judged with every link resolved. */
  readonly mayRead = (path: string): boolean => {
    try {
      const real = canonicalPath(path);
      const shares = (folder: string) =>
        isWithin(folder, real) && !`${sep}${relative(folder, real)}`.includes(`${sep}.`);
      return this.#readable.some(shares) && !this.#private.some((folder) => isWithin(folder, real));
    } catch {
      return false;
    }
  };

  /** The host path for what an agent wrote. A folder is refused when a search of it would follow a link out. */
  admit(given: string, kind: "source" | "fixture"): string {
    if (kind === "source" && BUNDLE_NAME.test(given)) return given;
    const path = resolve(this.root, given);
    const isFolder = this.mayRead(path) && statSync(path).isDirectory();
    const files = isFolder ? findFiles(path, (name) => SHARED_FILE.test(name)) : [path];
    const refused = files.find((file) => !this.mayRead(file) || !SHARED_FILE.test(canonicalPath(file)));
    if (refused === undefined) return path;
    const hint =
      "Name a WDL file, a bundle or a fixture inside the workspace. Hidden files and links that lead out are not shared.";
    const name = isFolder ? relative(this.root, refused) : given;
    return fail(problem("path_outside_workspace", `${quote(name)} is not shared with agents.`, { hint }));
  }
}
