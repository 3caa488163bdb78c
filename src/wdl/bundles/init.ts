import { dirname, relative, resolve, sep } from "node:path";
import { problemsOf } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { failIfAny, type Problem } from "../../core/problems.ts";
import { own, quote } from "../../core/text.ts";
import { type DiskOptions, diskSource, type SourceFile, type WdlSource } from "../source/source.ts";
import { type Bundle, makeBundle } from "./bundle.ts";
import { problem } from "./codes.ts";
import { type Import, importsOf } from "./imports.ts";
import type { BundleMetadata } from "./manifest.ts";

interface Link extends Pick<Import, "uri" | "line"> {
  from: SourceFile;
  to: SourceFile;
}

/** A bundle of a WDL file and all that it imports, which needs no import path or setting from then on. */
export function bundleFromWdl(wdl: string, metadata: Omit<BundleMetadata, "entrypoint">, options: DiskOptions): Bundle {
  const { files, links } = closureOf(diskSource(wdl, options));
  const pathOf = layout(files);
  const besideImporter = ({ from, uri }: Link) =>
    importsOf(pathOf(from), from.text).find((found) => found.uri === uri)?.path;
  const imports = Object.fromEntries(
    links.filter((link) => besideImporter(link) !== pathOf(link.to)).map(({ uri, to }) => [uri, pathOf(to)]),
  );
  failIfAny(
    links
      .filter(({ uri, to }) => (own(imports, uri) ?? pathOf(to)) !== pathOf(to))
      .map(({ uri, from, line }) =>
        problem("bundle_import_ambiguous", `Elsewhere, the import ${quote(uri)} stands for another file.`, {
          file: from.file,
          line,
          hint: "Write one of the two imports as a path from its importer.",
        }),
      ),
  );
  return makeBundle(
    {
      ...metadata,
      entrypoint: pathOf(files[0] as SourceFile),
      imports: Object.keys(imports).length > 0 ? imports : undefined,
      quant_check: options.quant_check ? undefined : false,
    },
    files.map((file) => [pathOf(file), file.text]),
  );
}

function closureOf(source: WdlSource): { files: SourceFile[]; links: Link[] } {
  const files = new Map([[source.entry, source.read(source.entry)]]);
  const links: Link[] = [];
  const problems: Problem[] = [];
  for (const from of files.values()) {
    for (const { uri, line } of importsOf(from.name, from.text)) {
      try {
        const to = source.read(uri, from.name);
        files.set(to.name, to);
        links.push({ uri, line, from, to });
      } catch (error) {
        problems.push(...problemsOf(error).map((it) => (it.file ? it : { ...it, file: from.file, line })));
      }
    }
  }
  failIfAny(problems);
  return { files: [...files.values()], links };
}

/** Local files keep their places under the nearest folder that holds them all; vendored ones go by their URLs. */
function layout(files: readonly SourceFile[]): (file: SourceFile) => string {
  const isVendored = ({ name }: SourceFile) => name.includes("://");
  const local = files.filter((file) => !isVendored(file)).map(({ file }) => resolve(file));
  let root = dirname(local[0] as string);
  while (root !== dirname(root) && !local.every((path) => isWithin(root, path))) root = dirname(root);
  return (file) =>
    isVendored(file)
      ? file.name.replace(/^.*?:\/\//, "vendor/").replace(/[^\w./-]/g, "_")
      : relative(root, resolve(file.file)).replaceAll(sep, "/");
}
