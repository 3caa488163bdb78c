import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { ChunkReader } from "../../core/chunk-reader.ts";
import { BGZF_END, bgzfBlocks } from "../../formats/bgzf-writer.ts";
import type { VariantKind } from "../kinds.ts";
import type { OutcomeFiles } from "../request.ts";
import { annotatedHeader } from "./annotated-vcf.ts";
import { columnsOf } from "./table.ts";

export function mapFiles<To>(files: OutcomeFiles, to: (path: string, kind: keyof OutcomeFiles) => To) {
  const kinds = (["outcomes", "annotated", "detections"] as const).filter((kind) => files[kind] !== undefined);
  return Object.fromEntries(kinds.map((kind) => [kind, to(files[kind]!, kind)])) as {
    [Kind in keyof OutcomeFiles]: To;
  };
}

/** Joins the files that threads write, in order and while later ones are under way. A failure leaves no file. */
export async function joinOutcomes(
  files: OutcomeFiles,
  variants: VariantKind,
  contigs: Parameters<typeof annotatedHeader>[1],
  parts: readonly { files: OutcomeFiles; done: Promise<unknown> }[],
): Promise<void> {
  const created: string[] = [];
  try {
    mapFiles(files, (path, kind) => {
      writeFileSync(path, "", { flag: "wx" });
      created.push(path);
      appendFileSync(
        path,
        kind === "annotated"
          ? bgzfBlocks(Buffer.from(annotatedHeader(variants, contigs)))
          : `${columnsOf(variants).join("\t")}\n`,
      );
    });
    for (const part of parts) {
      await part.done;
      mapFiles(part.files, (path, kind) => {
        const reader = new ChunkReader(path);
        reader.copyTo(files[kind]!, "end");
        reader.close();
        rmSync(path);
      });
    }
    if (files.annotated) appendFileSync(files.annotated, BGZF_END);
  } catch (error) {
    for (const path of created) rmSync(path, { force: true });
    throw error;
  }
}
