import * as z from "zod";
import { type Digest, digestOf, sha256 } from "../../core/digest.ts";
import { isConfinedPath, parentsOf } from "../../core/paths.ts";
import { fail, failIfAny, type Problem } from "../../core/problems.ts";
import { compareText, formatBytes, quote, some } from "../../core/text.ts";
import { importsOf } from "../../wdl/bundles/imports.ts";
import {
  BUNDLE_MANIFEST,
  bundleManifestSchema,
  MAX_BUNDLE_BYTES,
  MAX_BUNDLE_FILE_BYTES,
  MAX_BUNDLE_FILES,
} from "../../wdl/bundles/manifest.ts";
import { memorySource, type WdlSource } from "../../wdl/source/source.ts";
import { problem } from "../codes.ts";

/** What a draft keeps of the manifest, when it starts from a bundle. */
export const metadataSchema = z.object(
  bundleManifestSchema.omit({ $schema: true, schema: true, id: true, version: true, entrypoint: true, files: true })
    .shape,
);

/** A full snapshot. It is within a bundle's limits, so that whatever validates can be exported. */
export const contentSchema = z.object({
  entrypoint: z.string(),
  metadata: metadataSchema,
  files: z.array(z.object({ path: z.string(), text: z.string() })),
});

export type Content = z.output<typeof contentSchema>;

export interface Change {
  /** Files to add or replace. */
  files?: Readonly<Record<string, string>>;
  remove?: readonly string[];
  entrypoint?: string;
  metadata?: Content["metadata"];
  /** As miniwdl's `--no-quant-check`, from this revision on. */
  loose?: boolean;
  /** Keep no file but these. */
  whole?: boolean;
}

export function isWdl(path: string): boolean {
  return /\.wdl$/i.test(path);
}

export function pinsOf({ files }: Content) {
  return files.map(({ path, text }) => ({ path, size: Buffer.byteLength(text), sha256: sha256(text) }));
}

export function contentDigest(content: Content): Digest {
  return digestOf({ entrypoint: content.entrypoint, metadata: content.metadata, files: pinsOf(content) });
}

export function entriesOf({ files }: Content): [path: string, text: string][] {
  return files.map(({ path, text }) => [path, text]);
}

export function sourceOf(content: Content, entry = content.entrypoint): WdlSource {
  return memorySource(entriesOf(content), entry, content.metadata);
}

/** The content after a change. It may be broken WDL, but never a set of files that no folder could hold. */
export function applyChange(before: Content | undefined, change: Change): Content {
  const texts = new Map(before && !change.whole ? entriesOf(before) : []);
  const given = new Map(Object.entries(change.files ?? {}));
  const absent = [...new Set(change.remove)].filter(
    (path) => !(change.whole ? given : texts).delete(path) && !before?.files.some((it) => it.path === path),
  );
  for (const [path, text] of given) texts.set(path, text.replace(/^\ufeff/, ""));
  const files = [...texts].map(([path, text]) => ({ path, text })).sort((a, b) => compareText(a.path, b.path));
  failIfAny([...absent.map(noSuchFile), ...fileProblems(files), ...sizeProblems(files)]);
  const kept = before && texts.has(before.entrypoint) ? before.entrypoint : undefined;
  return {
    entrypoint: chooseEntry(files, change.entrypoint ?? kept),
    metadata: { ...(change.metadata ?? before?.metadata), ...(change.loose && { quant_check: false }) },
    files,
  };
}

/** After its workflow, or else its entrypoint. */
export function defaultName({ files, entrypoint }: Content): string {
  const text = files.find(({ path }) => path === entrypoint)?.text ?? "";
  return /^[ \t]*workflow[ \t]+(\w{1,200})/m.exec(text)?.[1] ?? entrypoint.replace(/^.*\/|\.wdl$/gi, "");
}

export function noSuchFile(path: string): Problem {
  return problem("draft_file_missing", `The draft has no file ${quote(path)}.`);
}

function fileProblems(files: Content["files"]): Problem[] {
  const taken = new Set([BUNDLE_MANIFEST, ...files.flatMap(({ path }) => parentsOf(path.toLowerCase()))]);
  const faultOf = (path: string, text: string) => {
    if (!isConfinedPath(path) || !path.isWellFormed() || /(^|\/)\./.test(path))
      return "is not a relative path with forward slashes, none of whose parts starts with a dot";
    if (taken.has(path.toLowerCase()))
      return "has the name of a folder, of the manifest or, but for case, of another file";
    taken.add(path.toLowerCase());
    if (text.includes("\0")) return "holds a NUL character, as binary and UTF-16 files do";
    return text.isWellFormed() ? undefined : "holds a lone surrogate, which UTF-8 cannot";
  };
  return files.flatMap(({ path, text }) => {
    const fault = faultOf(path, text);
    return fault ? [problem("draft_bad_file", `The file ${quote(path)} ${fault}.`)] : [];
  });
}

function sizeProblems(files: Content["files"]): Problem[] {
  const sizes = files.map(({ path, text }) => ({ path, size: Buffer.byteLength(text) }));
  const faults = [
    ...sizes
      .filter(({ size }) => size > MAX_BUNDLE_FILE_BYTES)
      .map(({ path }) => `The file ${quote(path)} is over ${formatBytes(MAX_BUNDLE_FILE_BYTES)}.`),
    ...(files.length > MAX_BUNDLE_FILES ? [`A draft holds at most ${MAX_BUNDLE_FILES} files.`] : []),
    ...(sizes.reduce((sum, { size }) => sum + size, 0) > MAX_BUNDLE_BYTES
      ? [`The files together are over ${formatBytes(MAX_BUNDLE_BYTES)}.`]
      : []),
  ];
  return faults.map((fault) => problem("draft_too_large", fault));
}

/** The named file; else `main.wdl`; else the one file that no other imports, or the one of those with a workflow. */
function chooseEntry(files: Content["files"], named?: string): string {
  const wdl = files.filter(({ path }) => isWdl(path));
  if (wdl.length === 0) fail(problem("draft_no_wdl", "A draft needs at least one .wdl file."));
  const imported = new Set(wdl.flatMap(({ path, text }) => importsOf(path, text).map((it) => it.path)));
  const roots = wdl.filter(({ path }) => !imported.has(path));
  const candidates = [wdl.filter(({ path }) => path === (named ?? "main.wdl"))];
  if (!named)
    candidates.push(
      wdl,
      roots,
      roots.filter(({ text }) => /^[ \t]*workflow\s/m.test(text)),
    );
  const [entry] = candidates.find((it) => it.length === 1) ?? [];
  if (entry) return entry.path;
  const message = named
    ? `The entrypoint ${quote(named)} is not among the WDL files.`
    : "Several files could be the entrypoint.";
  const offered = candidates.findLast((it) => it.length > 0) ?? wdl;
  const hint = `Give one of these as the entrypoint: ${some(offered.map(({ path }) => quote(path)))}.`;
  return fail(problem("draft_entry_unclear", message, { hint }));
}
