import { createPublicKey, type KeyObject } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, type Digest, sha256 } from "../core/digest.ts";
import { readBounded, writeAtomic } from "../core/files.ts";
import { MiB } from "../core/limits.ts";
import type { Problem } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { isSignedBy, signPayload } from "./dsse.ts";
import { checksumsOf, type Manifest, manifestEntry } from "./manifest.ts";
import { CHECKSUMS, SIGNATURE } from "./names.ts";

export const PREDICATE_TYPE = "urn:benchlock:evidence:v1";
const PAYLOAD_TYPE = "application/vnd.in-toto+json";

interface Signable {
  root: string;
  manifest: Manifest;
  digest: Digest;
}

/** Writes an in-toto Statement about the manifest and the checksums in a DSSE envelope. Each covers every other file. */
export function signEvidence(evidence: Signable, key: KeyObject): void {
  const statement = statementOf(evidence, subjectsOf(evidence), createPublicKey(key));
  const signature = signPayload({ type: PAYLOAD_TYPE, text: statement }, key);
  writeAtomic(join(evidence.root, SIGNATURE), envelopeOf(statement, signature));
}

export function isSigned(root: string): boolean {
  return lstatSync(join(root, SIGNATURE), { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Without `trusted`, a signature is held against the key that it names: that shows damage, but not who signed. */
export function signatureProblems(evidence: Signable, trusted?: KeyObject): Problem[] {
  const file = join(evidence.root, SIGNATURE);
  if (!isSigned(evidence.root)) {
    const hint = "Run with --sign-key.";
    return trusted ? [problem("signature_missing", "The evidence is not signed.", { file, hint })] : [];
  }
  const signer = signerOf(evidence, readBounded(file, MiB, { noFollow: true }));
  if (!signer) return [problem("signature_invalid", "The signature is damaged, or is of another manifest.", { file })];
  if (!trusted || spkiOf(trusted) === spkiOf(signer)) return [];
  return [problem("signature_other_key", "The evidence was signed with another key.", { file })];
}

/** The key that made this envelope, if it is byte for byte what that key's holder would write for this manifest. */
function signerOf(evidence: Signable, envelope: Buffer): KeyObject | undefined {
  try {
    const { payload, signatures } = JSON.parse(envelope.toString());
    const { subject, predicate } = JSON.parse(Buffer.from(payload, "base64").toString());
    const key = createPublicKey({ key: Buffer.from(predicate.public_key, "base64"), format: "der", type: "spki" });
    const signature = Buffer.from(signatures[0].sig, "base64");
    // Stored evidence may have the manifest as its only subject. The checksums follow from it, and are held to that.
    const statement = statementOf(evidence, subjectsOf(evidence).slice(0, Math.max(1, subject.length)), key);
    const exact = envelope.equals(Buffer.from(envelopeOf(statement, signature)));
    return exact && isSignedBy({ type: PAYLOAD_TYPE, text: statement }, signature, key) ? key : undefined;
  } catch {
    return undefined;
  }
}

function subjectsOf(evidence: Signable): object[] {
  const files = [manifestEntry(evidence), { path: CHECKSUMS, sha256: sha256(checksumsOf(evidence)) }];
  return files.map(({ path, sha256 }) => ({ name: path, digest: { sha256 } }));
}

function statementOf({ manifest }: Signable, subject: object[], key: KeyObject): string {
  const { kind, plan_digest, status, succeeded } = manifest;
  return canonicalJson({
    _type: "https://in-toto.io/Statement/v1",
    subject,
    predicateType: PREDICATE_TYPE,
    predicate: { kind, plan_digest, status, succeeded, public_key: spkiOf(key) },
  });
}

function envelopeOf(statement: string, signature: Buffer): string {
  return canonicalJson({
    payloadType: PAYLOAD_TYPE,
    payload: Buffer.from(statement).toString("base64"),
    signatures: [{ keyid: "", sig: signature.toString("base64") }],
  });
}

function spkiOf(key: KeyObject): string {
  return key.export({ format: "der", type: "spki" }).toString("base64");
}
