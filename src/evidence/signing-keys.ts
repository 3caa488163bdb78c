import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { fail } from "../core/problems.ts";
import { readKeyText } from "../core/secrets.ts";
import { problem } from "./codes.ts";

const MARKER = "-----BEGIN";
const HINT = "Make a pair: openssl genpkey -algorithm ed25519 -out sign.pem; openssl pkey -in sign.pem -pubout";

export function readSigningKey(given: string): KeyObject {
  return parseKey(readKeyText(given, MARKER, "signing key"), "signing key", createPrivateKey);
}

export function readVerifyingKey(given: string): KeyObject {
  return parseVerifyingKey(readKeyText(given, MARKER, "public key"));
}

export function parseVerifyingKey(pem: string): KeyObject {
  return parseKey(pem, "public key", createPublicKey);
}

function parseKey(key: string, what: string, parse: (pem: { key: string; passphrase: string }) => KeyObject) {
  const refusal = problem("key_invalid", `The ${what} is not an unencrypted Ed25519 or P-256 key in PEM form.`, {
    hint: HINT,
  });
  let parsed: KeyObject;
  try {
    // With no passphrase at all, OpenSSL asks for one on the terminal.
    parsed = parse({ key, passphrase: "" });
  } catch (error) {
    return fail(refusal, error);
  }
  const supported = parsed.asymmetricKeyType === "ed25519" || parsed.asymmetricKeyDetails?.namedCurve === "prime256v1";
  return supported ? parsed : fail(refusal);
}
