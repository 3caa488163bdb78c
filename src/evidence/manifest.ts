import * as z from "zod";
import type { Digest } from "../core/digest.ts";
import { confinedPathSchema, countSchema, digestSchema, problemSchema, sha256Schema } from "../core/schemas.ts";
import { compareText } from "../core/text.ts";
import { COMPARISON_MANIFEST, MANIFEST } from "./names.ts";
import { provenanceSchema } from "./provenance.ts";

const evidenceFileSchema = z.strictObject({
  path: confinedPathSchema,
  size: countSchema,
  sha256: sha256Schema,
  disclosure: z.enum(["open", "restricted"]).describe("Restricted files may hold patient data, and are not uploaded."),
});

/** What every manifest has. Each kind adds its own fields beside these. */
export const manifestSchema = z.looseObject({
  schema: z.literal("benchlock.evidence.v1"),
  kind: z.enum(["comparison", "freeze", "lockbox", "wdl-test", "wdl-run"]),
  benchlock_version: z.string(),
  plan_digest: digestSchema,
  status: z.string(),
  succeeded: z.boolean(),
  problems: z.array(problemSchema),
  scientific_pass_fail: z.literal("NOT_COMPUTED"),
  scientific_independence_established: z.literal(false),
  clinical_validation_established: z.literal(false),
  os_sandbox_established: z.boolean(),
  provenance: provenanceSchema.loose().optional().describe("Absent from the evidence of version 0.1."),
  files: z.array(evidenceFileSchema),
});

export type Manifest = z.output<typeof manifestSchema>;
export type EvidenceFile = z.output<typeof evidenceFileSchema>;
export type Disclosure = EvidenceFile["disclosure"];

/** The specification fixes a comparison's file name. */
export function manifestName(kind: Manifest["kind"]): string {
  return kind === "comparison" ? COMPARISON_MANIFEST : MANIFEST;
}

export interface Written {
  manifest: Manifest;
  digest: Digest;
}

/** The manifest as one of the folder's files. */
export function manifestEntry({ manifest, digest }: Written): { path: string; sha256: string } {
  return { path: manifestName(manifest.kind), sha256: digest.slice("sha256:".length) };
}

/** The text of `SHA256SUMS`, which follows from the manifest. */
export function checksumsOf(written: Written): string {
  return formatChecksums([...written.manifest.files, manifestEntry(written)]);
}

/** The format of `sha256sum`. Confined paths need none of its escapes. */
export function formatChecksums(files: readonly { path: string; sha256: string }[]): string {
  return files
    .toSorted((a, b) => compareText(a.path, b.path))
    .map(({ path, sha256 }) => `${sha256}  ${path}\n`)
    .join("");
}

export function formatWithheld({ files }: Manifest): string {
  const withheld = files.filter(({ disclosure }) => disclosure === "restricted").map(({ path }) => `${path}\n`);
  return `This copy is partial. These files may hold patient data and were left out:\n${withheld.join("")}`;
}
