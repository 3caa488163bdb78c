import { generateKeyPairSync } from "node:crypto";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder } from "../support/files.ts";
import { RECALL } from "../support/gate.ts";
import { filesHolding, lockbox } from "../support/lockbox.ts";

const edit = (plan) =>
  Object.assign(plan, { evaluation: { builtin: "allele-match" }, gate: { thresholds: [{ ...RECALL, min: 0.6 }] } });

test("an evaluation writes its signed verdict and report beside its evidence, with no allele", async () => {
  const { privateKey } = generateKeyPairSync("ed25519");
  const box = await lockbox({ edit });
  const { json, out } = await box.evaluate([await box.freeze()], {
    sign_key: privateKey.export({ type: "pkcs8", format: "pem" }),
  });
  expect(json).toMatchObject({ ok: true, report: `${out}-report` });
  expect(readdirSync(json.report)).toEqual([
    "junit.xml",
    "report.html",
    "summary.md",
    "verdict.dsse.json",
    "verdict.json",
  ]);
  expect(readJson(json.report, "verdict.json")).toMatchObject({
    verdict: "PASS",
    manifest_digest: json.manifest_digest,
  });
  expect(readText(json.report, "report.html")).toMatch(/No sandbox: copy could read.*1 of 3 openings used.*tool 1\.0/s);
  expect(filesHolding("chr1", json.report)).toEqual([]);
  for (const dir of [out, json.report]) expect((await call("verify", { dir })).codes).toEqual([]);
});

test("a report folder that is taken is refused before an opening is spent", async () => {
  const box = await lockbox({ edit });
  const { codes } = await box.evaluate([await box.freeze()], { report: tempFolder({ "report.html": "old" }) });
  expect([codes, box.openings()]).toEqual([["output_not_empty"], 0]);
});

test("a repeated question leaves a dated line, and spends nothing, even of a spent budget", async () => {
  const box = await lockbox({ edit, sealWith: { max_openings: 1 } });
  const frozen = [await box.freeze()];
  const first = await box.evaluate(frozen);
  const asked = new Date().toISOString();
  const { json } = await box.evaluate(frozen);
  const entries = parseLedger(readText(box.ledger));
  expect(entries.map(({ kind }) => kind)).toEqual(["budget", "opening", "result", "repeat"]);
  expect(entries[3]).toMatchObject({ opening: first.json.ledger.opening, plan_digest: json.plan_digest });
  expect(entries[3].at >= asked).toBe(true);
  expect(json).toMatchObject({ ok: true, ledger: { reused: true, openings: 1, head: entries[3].digest } });
});
