import { type KeyObject, sign, verify } from "node:crypto";

/** A text and its media type. A signature covers both, so one kind of record never passes for another. */
export interface Payload {
  type: string;
  text: string;
}

export function signPayload(payload: Payload, key: KeyObject): Buffer {
  return sign(hashFor(key), signedBytes(payload), key);
}

export function isSignedBy(payload: Payload, signature: Buffer, key: KeyObject): boolean {
  return verify(hashFor(key), signedBytes(payload), key, signature);
}

/** DSSE's pre-authentication encoding. */
function signedBytes({ type, text }: Payload): Buffer {
  return Buffer.from(`DSSEv1 ${type.length} ${type} ${Buffer.byteLength(text)} ${text}`);
}

function hashFor(key: KeyObject): string | null {
  return key.asymmetricKeyType === "ed25519" ? null : "sha256";
}
