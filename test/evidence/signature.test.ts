import { generateKeyPairSync, sign } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { canonicalJson, digestOf, sha256 } from "../../src/core/digest.ts";
import { EvidenceFolder } from "../../src/evidence/folder.ts";
import { SIGNATURE } from "../../src/evidence/names.ts";
import { PREDICATE_TYPE, signatureProblems } from "../../src/evidence/signature.ts";
import { readVerifyingKey } from "../../src/evidence/signing-keys.ts";
import { verifyEvidence } from "../../src/evidence/verify.ts";
import { benchlock } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { codesFrom, problemsFrom, testHost } from "../support/host.ts";
import { describeWith } from "../support/tools.ts";

const pair = (type, options = {}, protection = {}) =>
  generateKeyPairSync(type, {
    ...options,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem", ...protection },
  });
const KEYS = { Ed25519: pair("ed25519"), "P-256": pair("ec", { namedCurve: "P-256" }) };

async function evidenceSignedBy(key, text = "calls") {
  const folder = new EvidenceFolder(testHost(), tempFolder(), key);
  folder.write("calls.txt", text, "open");
  const fields = { kind: "wdl-run", plan_digest: digestOf({}), status: "DONE", os_sandbox_established: false };
  return (await folder.finish([], () => fields)).evidence;
}

const verifyWith = ({ root }, pem) => codesFrom(() => verifyEvidence(testHost(), root, { key: readVerifyingKey(pem) }));

describe("signed evidence", () => {
  const { privateKey, publicKey } = KEYS.Ed25519;

  it("says whether its signer was checked", async () => {
    const keys = tempFolder({ "key.pem": `\ufeff${privateKey.replaceAll("\n", "\r\n")}`, "key.pub": publicKey });
    const { root } = await evidenceSignedBy(join(keys, "key.pem"));
    expect((await benchlock(["verify", root])).json).toMatchObject({ ok: true, signature: "unchecked" });
    const { json } = await benchlock(["verify", root, "--key", join(keys, "key.pub")]);
    expect(json).toMatchObject({ ok: true, signature: "verified" });
  });

  it("fails with another key, no signature, or the signature of other evidence", async () => {
    const signed = await evidenceSignedBy(privateKey);
    const other = await evidenceSignedBy(undefined, "other calls");
    expect(await verifyWith(signed, publicKey)).toEqual([]);
    expect(await verifyWith(signed, KEYS["P-256"].publicKey)).toEqual(["signature_other_key"]);
    expect(await verifyWith(other, publicKey)).toEqual(["signature_missing"]);
    copyFileSync(join(signed.root, SIGNATURE), join(other.root, SIGNATURE));
    expect(await verifyWith(other, publicKey)).toEqual(["signature_invalid"]);
  });

  it.each([
    ["both subjects", (subjects) => subjects, []],
    ["other checksums", ([own, sums]) => [own, { ...sums, digest: { sha256: sha256("") } }], ["signature_invalid"]],
    ["another manifest", ([own, sums]) => [{ ...own, digest: { sha256: sha256("") } }, sums], ["signature_invalid"]],
    ["the checksums alone", ([, sums]) => [sums], ["signature_invalid"]],
    ["no subject", () => [], ["signature_invalid"]],
  ])("is held to the subjects when the right key signs %s", async (_, edit, codes) => {
    const evidence = await evidenceSignedBy(privateKey);
    const file = join(evidence.root, SIGNATURE);
    const { payloadType, payload } = JSON.parse(readFileSync(file));
    const statement = JSON.parse(atob(payload));
    const text = canonicalJson({ ...statement, subject: edit(statement.subject) });
    const signed = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${text.length} ${text}`);
    const signatures = [{ keyid: "", sig: sign(null, signed, privateKey).toString("base64") }];
    writeFileSync(file, canonicalJson({ payloadType, payload: btoa(text), signatures }));
    expect(await verifyWith(evidence, publicKey)).toEqual(codes);
  });

  it("fails when any byte of its signature changes, even with no key given", async () => {
    const evidence = await evidenceSignedBy(privateKey);
    const file = join(evidence.root, SIGNATURE);
    const intact = readFileSync(file);
    const unnoticed = [...intact.keys()].filter((at) => {
      writeFileSync(file, intact.with(at, intact[at] ^ 1));
      return signatureProblems(evidence).length === 0;
    });
    expect(unnoticed).toEqual([]);
  });

  it.each([
    ["a public key", publicKey, "key_invalid"],
    ["an encrypted key", pair("ed25519", {}, { cipher: "aes-128-cbc", passphrase: "word" }).privateKey, "key_invalid"],
    ["another curve", pair("ec", { namedCurve: "P-384" }).privateKey, "key_invalid"],
    ["a key without its first line", privateKey.replace(/.*\n/, ""), "file_missing"],
  ])("is not started with %s, which no message repeats", async (_, key, code) => {
    const out = join(tempFolder(), "out");
    const problems = await problemsFrom(() => new EvidenceFolder(testHost(), out, key));
    expect(problems).toMatchObject([{ code }]);
    expect(JSON.stringify(problems)).not.toContain(key.split("\n").at(-3));
    expect(existsSync(out)).toBe(false);
  });
});

describeWith(["cosign", "unshare"], "cosign, offline", () => {
  it.each(Object.keys(KEYS))("accepts a signature by %s for its two subjects and for no other file", async (type) => {
    const { root } = await evidenceSignedBy(KEYS[type].privateKey);
    const key = join(tempFolder({ "key.pub": KEYS[type].publicKey }), "key.pub");
    const flags = ["--insecure-ignore-tlog", "--offline", "--new-bundle-format=false", "--type", PREDICATE_TYPE];
    const cosign = (file) =>
      execa({
        cwd: root,
      })`unshare -rn cosign verify-blob-attestation ${flags} --key ${key} --signature ${SIGNATURE} ${file}`;
    for (const file of ["manifest.json", "SHA256SUMS"]) expect((await cosign(file)).stderr).toContain("Verified OK");
    await expect(cosign("calls.txt")).rejects.toThrow();
  });
});
