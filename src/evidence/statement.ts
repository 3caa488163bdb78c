import { createPublicKey, type KeyObject } from "node:crypto";
import { lstatSync } from "node:fs";
import { canonicalJson } from "../core/digest.ts";
import { readBounded } from "../core/files.ts";
import { MiB } from "../core/limits.ts";
import type { Problem } from "../core/problems.ts";
import { problem } from "./codes.ts";
import { isSignedBy, signPayload } from "./dsse.ts";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";

/** What an in-toto Statement says of some files. The signer's public key is added to its predicate. */
export interface Claim {
  files: { path: string; sha256: string }[];
  predicateType: string;
  predicate: object;
}

/** The text of a DSSE envelope. */
export function signClaim(claim: Claim, key: KeyObject): string {
  const text = statementOf(claim, createPublicKey(key));
  return envelopeOf(text, signPayload({ type: PAYLOAD_TYPE, text }, key));
}

export function isEnvelope(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
}

/**
 * Holds an envelope against the `claims`, one of which it must make of `what`. Without `trusted`, the signature is held
 * against the key that it names: that shows damage, but not who signed.
 */
export function envelopeProblems(file: string, what: string, claims: Claim[], trusted?: KeyObject): Problem[] {
  if (!isEnvelope(file))
    return [problem("signature_missing", `The ${what} is not signed.`, { file, hint: "Run with --sign-key." })];
  const envelope = readBounded(file, MiB, { noFollow: true });
  const signer = claims.map((claim) => signerOf(claim, envelope)).find(Boolean);
  if (!signer) {
    const message = `The signature is damaged, or the ${what} is not what was signed.`;
    return [problem("signature_invalid", message, { file })];
  }
  if (!trusted || spkiOf(trusted) === spkiOf(signer)) return [];
  return [problem("signature_other_key", `The ${what} was signed with another key.`, { file })];
}

/** The key that made this envelope, if it is byte for byte what that key's holder would write for this claim. */
function signerOf(claim: Claim, envelope: Buffer): KeyObject | undefined {
  try {
    const { payload, signatures } = JSON.parse(envelope.toString());
    const { predicate } = JSON.parse(Buffer.from(payload, "base64").toString());
    const key = createPublicKey({ key: Buffer.from(predicate.public_key, "base64"), format: "der", type: "spki" });
    const signature = Buffer.from(signatures[0].sig, "base64");
    const text = statementOf(claim, key);
    const exact = envelope.equals(Buffer.from(envelopeOf(text, signature)));
    return exact && isSignedBy({ type: PAYLOAD_TYPE, text }, signature, key) ? key : undefined;
  } catch {
    return undefined;
  }
}

function statementOf({ files, predicateType, predicate }: Claim, key: KeyObject): string {
  return canonicalJson({
    _type: "https://in-toto.io/Statement/v1",
    subject: files.map(({ path, sha256 }) => ({ name: path, digest: { sha256 } })),
    predicateType,
    predicate: { ...predicate, public_key: spkiOf(key) },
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
