import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, sha256 } from "../../src/core/digest.ts";
import { checksumsOf, manifestName } from "../../src/evidence/manifest.ts";
import { readEvidence } from "../../src/evidence/verify.ts";

/** Gives unsigned evidence the manifest fields that `change` returns, as if its run had written them. */
export function reseal(folder, change) {
  const { manifest: before } = readEvidence(folder);
  const manifest = { ...before, ...change(before) };
  const text = canonicalJson(manifest);
  writeFileSync(join(folder, manifestName(manifest.kind)), text);
  writeFileSync(join(folder, "SHA256SUMS"), checksumsOf({ manifest, digest: `sha256:${sha256(text)}` }));
}
