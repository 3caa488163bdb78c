import type { KeyObject } from "node:crypto";
import { join } from "node:path";
import { sha256 } from "../core/digest.ts";
import { writeAtomic } from "../core/files.ts";
import type { Problem } from "../core/problems.ts";
import { checksumsOf, manifestEntry, type Written } from "./manifest.ts";
import { CHECKSUMS, SIGNATURE } from "./names.ts";
import { type Claim, envelopeProblems, isEnvelope, signClaim } from "./statement.ts";

export const PREDICATE_TYPE = "urn:benchlock:evidence:v1";

type Signable = Written & { root: string };

/** Signs the manifest and the checksums. Each covers every other file. */
export function signEvidence(evidence: Signable, key: KeyObject): void {
  writeAtomic(join(evidence.root, SIGNATURE), signClaim(claimOf(evidence), key));
}

export function isSigned(root: string): boolean {
  return isEnvelope(join(root, SIGNATURE));
}

/** Evidence need be signed only when a key is `trusted`. */
export function signatureProblems(evidence: Signable, trusted?: KeyObject): Problem[] {
  if (!trusted && !isSigned(evidence.root)) return [];
  const claim = claimOf(evidence);
  // Stored evidence may have the manifest as its only subject. The checksums follow from it, and are held to that.
  const claims = [claim, { ...claim, files: claim.files.slice(0, 1) }];
  return envelopeProblems(join(evidence.root, SIGNATURE), "evidence", claims, trusted);
}

function claimOf(evidence: Signable): Claim {
  const { kind, plan_digest, status, succeeded } = evidence.manifest;
  return {
    files: [manifestEntry(evidence), { path: CHECKSUMS, sha256: sha256(checksumsOf(evidence)) }],
    predicateType: PREDICATE_TYPE,
    predicate: { kind, plan_digest, status, succeeded },
  };
}
