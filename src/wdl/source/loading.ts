import { resolve } from "node:path";
import { type Digest, digestOf, sha256 } from "../../core/digest.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Place, Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { SourceFile, WdlSource } from "./source.ts";

const UPGRADE_HINT = "Run `pipx install --force miniwdl==1.15.0`, or give the setup action `miniwdl: 1.15.0`.";

/** A place as miniwdl gives it. */
export interface Position {
  name: string;
  line: number;
  column: number;
}

export interface Finding {
  /** miniwdl's name for the error or the lint. */
  kind: string;
  message: string;
  at: Position | null;
}

/** Serves one source to the bridge, and remembers what it gave and what it refused. */
export class Loading {
  readonly files = new Map<string, SourceFile>();
  readonly #source: WdlSource;
  readonly #refusals: Problem[] = [];
  /** By importer, the name of the file that each of its imports led to. */
  readonly #links = new Map<string | undefined, Record<string, string>>();

  constructor(source: WdlSource) {
    this.#source = source;
  }

  /** The arguments that every loading operation of the bridge takes. */
  get request(): object {
    return { entry: this.#source.entry, quant_check: this.#source.quantCheck };
  }

  readonly read = ({ uri, at }: { uri: string; at: Position | null }): Pick<SourceFile, "name" | "text"> | null => {
    try {
      const found = this.#source.read(uri, at?.name);
      this.files.set(found.name, found);
      this.#links.set(at?.name, { ...this.#links.get(at?.name), [uri]: found.name });
      return { name: found.name, text: found.text };
    } catch (error) {
      this.#refusals.push(...problemsOf(error).map((it) => (it.file ? it : { ...it, ...this.place(at) })));
      return null;
    }
  };

  /** Over the name and text of every file that was loaded. */
  get digest(): Digest {
    return digestOf(Object.fromEntries([...this.files].map(([name, { text }]) => [name, sha256(text)])));
  }

  /** Over the entry's text and, in turn, what each import led to. It holds no name, so it is the same in a bundle. */
  get treeDigest(): Digest {
    const known = new Map<string, Digest>();
    const under = (name: string): Digest => {
      const imports = () => Object.entries(this.#links.get(name) ?? {}).map(([uri, to]) => [uri, under(to)]);
      const digest =
        known.get(name) ?? digestOf([sha256(this.files.get(name)?.text ?? ""), Object.fromEntries(imports())]);
      known.set(name, digest);
      return digest;
    };
    return under(this.#links.get(undefined)?.[this.#source.entry] as string);
  }

  place(at: Position | null): Place {
    const file = this.files.get(at?.name ?? this.#source.entry)?.file;
    return at && at.line > 0 ? { file, line: at.line, column: at.column } : { file };
  }

  /** The refused imports, then miniwdl's errors. */
  problems(errors: readonly Finding[]): Problem[] {
    const entry = this.files.get(this.#source.entry);
    // miniwdl passes a blank file, which is what a failed write or a bad merge leaves behind.
    if (entry?.text.trim() === "") return [problem("wdl_empty", "The file is empty.", { file: entry.file })];
    return distinct([...this.#refusals, ...errors.map((error) => this.#problem(error))]);
  }

  #problem({ kind, message, at }: Finding): Problem {
    const place = this.place(at);
    if (kind === "ImportError") return problem("wdl_import_cycle", "The imports never end.", place);
    if (kind === "NeedsNewerMiniwdl")
      return problem("miniwdl_too_old", `${message} needs miniwdl 1.15 or later. The installed one may misread it.`, {
        ...place,
        hint: UPGRADE_HINT,
      });
    if (kind === "MemoryError" || kind === "RecursionError")
      return problem("miniwdl_limit", "The document is too large or too deeply nested for miniwdl.", place);
    const unversioned = !/^\s*version\s/m.test(this.files.get(at?.name ?? "")?.text ?? "");
    const hint = unversioned ? "With no `version` line, the file is read as WDL draft-2." : hintFor(message);
    return kind === "SyntaxError"
      ? problem("wdl_syntax", wordSyntaxError(message), { ...place, hint })
      : problem("wdl_invalid", message, { ...place, hint });
  }
}

/** One file can have two spellings, as when it is both in a checked folder and on an import path. */
export function distinct<Found extends Problem>(problems: readonly Found[]): Found[] {
  const keyOf = ({ code, message, file, line, column }: Problem) =>
    JSON.stringify([code, message, file && resolve(file), line, column]);
  return [...new Map(problems.map((it) => [keyOf(it), it])).values()];
}

function hintFor(message: string): string | undefined {
  return /instead of \S+\?/.test(message)
    ? "Older code that is loose with `?` passes with --no-quant-check."
    : undefined;
}

/** The parser lists the tokens that it expected in an order that differs from run to run, under its internal names. */
function wordSyntaxError(message: string): string {
  const [, type, token] = /^Unexpected token Token\('([^']*)', (.*)\) at line/.exec(message) ?? [];
  if (type === "$END") return "The file ends before a bracket, string or command is closed.";
  const found = token ?? /^No terminal matches ('.*') in/.exec(message)?.[1];
  return found
    ? `Unexpected ${quote(found.slice(1, -1).split("\\n")[0] as string, 40)}.`
    : (message.split("\n")[0] as string);
}
