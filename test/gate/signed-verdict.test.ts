import { generateKeyPairSync } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { call } from "../support/commands.ts";
import { readJson, readText, writeFiles } from "../support/files.ts";
import { gate, ran } from "../support/gate.ts";

const pair = () =>
  generateKeyPairSync("ed25519", {
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  });
const { privateKey, publicKey } = pair();

async function signed(calls) {
  const run = await ran(calls);
  const dir = join(run.cwd, "reports");
  await gate(run, { out: dir, baseline: run.out, sign_key: privateKey });
  return { dir, run, verify: (input) => call("verify", { dir, key: publicKey, ...input }) };
}

describe("a signed verdict", () => {
  it("covers each report, and verifies under its own key and run alone", async () => {
    const { dir, verify } = await signed([60, 80]);
    const { manifest_digest } = readJson(dir, "verdict.json");
    const { subject, predicate } = JSON.parse(atob(readJson(dir, "verdict.dsse.json").payload));
    expect(subject.map(({ name }) => name)).toEqual([
      "changes.tsv",
      "junit.xml",
      "report.html",
      "summary.md",
      "verdict.json",
    ]);
    expect(predicate).toMatchObject({ verdict: "PASS", manifest_digest });
    expect((await verify({ expect: manifest_digest })).json).toMatchObject({
      status: "VERIFIED",
      signature: "verified",
    });
    expect((await verify({ key: pair().publicKey })).codes).toEqual(["signature_other_key"]);
    expect((await verify({ expect: `sha256:${"0".repeat(64)}` })).codes).toEqual(["manifest_unexpected"]);
  });

  it("of a failed gate is intact and still fails, and cannot be turned into a pass", async () => {
    const { dir, verify } = await signed([60]);
    expect(await verify()).toMatchObject({ codes: ["verdict_failed"], json: { signature: "verified" } });
    writeFiles(dir, { "verdict.json": readText(dir, "verdict.json").replace('"FAIL"', '"PASS"') });
    expect((await verify()).codes).toEqual(["signature_invalid"]);
  });

  it.each([
    ["a changed page", (dir) => writeFiles(dir, { "report.html": "passed" }), "signature_invalid"],
    ["an added file", (dir) => writeFiles(dir, { "more.html": "" }), "signature_invalid"],
    ["a removed table", (dir) => rmSync(join(dir, "changes.tsv")), "signature_invalid"],
    ["a removed signature", (dir) => rmSync(join(dir, "verdict.dsse.json")), "signature_missing"],
  ])("fails for %s", async (_, damage, code) => {
    const { dir, verify } = await signed([60, 80]);
    damage(dir);
    expect([(await verify()).codes, (await verify({ key: undefined })).codes]).toEqual([[code], [code]]);
  });

  it("needs a folder and a usable key, and otherwise nothing is written", async () => {
    const run = await ran([60, 80]);
    const out = join(run.cwd, "reports");
    expect((await gate(run, { sign_key: privateKey })).codes).toEqual(["usage"]);
    expect([(await gate(run, { out, sign_key: publicKey })).codes, existsSync(out)]).toEqual([["key_invalid"], false]);
  });
});
