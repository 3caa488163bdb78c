import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { canonicalJson, digestOf, sha256 } from "../../src/core/digest.ts";
import { formatChecksums } from "../../src/evidence/manifest.ts";
import { readEvidence } from "../../src/evidence/verify.ts";
import { readJson, readText, writeFiles } from "../support/files.ts";
import { lockbox, mustCall, newKey } from "../support/lockbox.ts";
import { FILES, precomputed, script, vcf } from "../support/plans.ts";

async function twoParts(options) {
  const box = await lockbox({
    edit(plan) {
      plan.inputs.other = { path: "data/other.vcf" };
      plan.comparators.push(precomputed("other", "other"));
    },
    files: { "data/other.vcf": vcf([60], "other") },
    ...options,
  });
  const freeze = async () => [await box.freeze({ only: "copy" }), await box.freeze({ only: "other" })];
  return { ...box, freeze, parts: await freeze() };
}

const digestsOf = (parts) => parts.map((part) => readEvidence(part).digest);
const CALLSET = "sealed/calls/copy.vcf.age";

/** Changes a part so that it still agrees with itself. */
function rewrite(part, edit) {
  const manifest = readJson(part, "manifest.json");
  edit(manifest);
  for (const file of manifest.files) file.sha256 = sha256(readFileSync(join(part, file.path)));
  const text = canonicalJson(manifest);
  const sums = formatChecksums([...manifest.files, { path: "manifest.json", sha256: sha256(text) }]);
  writeFiles(part, { "manifest.json": text, SHA256SUMS: sums });
}

const edited = (edit) => async (box) => {
  box.change(edit);
  return { frozen: await box.freeze() };
};
const stranger = await newKey();
const { publicKey } = generateKeyPairSync("ed25519");

/** Each spoils the lockbox, and returns what to change in the call. */
const FAULTS = {
  "a baseline without scores": ["scores_missing", ({ parts }) => ({ baseline: parts[0] })],
  "a swapped callset": [
    "evidence_changed",
    ({ parts }) => copyFileSync(join(parts[1], "inputs/other/other.vcf.age"), join(parts[0], CALLSET)),
  ],
  "a missing callset": ["callset_missing", ({ parts }) => ({ frozen: [parts[0]] })],
  "a repeated callset": ["callset_repeated", ({ parts }) => ({ frozen: [...parts, parts[0]] })],
  "a part of another plan": [
    "frozen_other_plan",
    async (box) => {
      box.change((plan) => Object.assign(plan, { run_id: "changed" }));
      return { frozen: [box.parts[0], (await box.freeze())[1]] };
    },
  ],
  "evidence that no freeze wrote": [
    "frozen_kind",
    async ({ plan, cwd, parts }) => {
      await mustCall("validate", { plan: [plan], out: join(cwd, "valid") });
      return { frozen: [...parts, join(cwd, "valid")] };
    },
  ],
  "the truth's ciphertext as a callset": [
    "callset_swapped",
    ({ cwd, parts }) => {
      copyFileSync(join(cwd, "data/truth.vcf.age"), join(parts[0], CALLSET));
      rewrite(parts[0], ({ callsets }) =>
        Object.assign(callsets[0].outputs[0], { sha256: sha256(FILES["data/truth.vcf"]) }),
      );
    },
  ],
  "the truth's input as a callset": [
    "callset_swapped",
    ({ parts }) => rewrite(parts[1], ({ callsets }) => Object.assign(callsets[0], { inputs: ["truth"] })),
  ],
  "variants that a part only claims": [
    "callset_swapped",
    ({ parts }) => rewrite(parts[0], ({ variants }) => Object.assign(variants, { copy: digestOf({}) })),
  ],
  "the digest of only one part": ["frozen_unexpected", ({ parts }) => ({ expect: digestsOf([parts[0]]) })],
  "the digest of an absent part": [
    "frozen_unexpected",
    ({ parts }) => ({ expect: [...digestsOf(parts), digestOf({})] }),
  ],
  "unsigned parts": ["signature_missing", () => ({ key: publicKey.export({ type: "spki", format: "pem" }) })],
  "a wrong key": ["identity_wrong", () => ({ identity: stranger.identity })],
  "changed ciphertext": ["hash_mismatch", ({ cwd }) => appendFileSync(join(cwd, "data/truth.vcf.age"), "x")],
  "a changed evaluator file": [
    "hash_mismatch",
    ({ cwd }) => void writeFiles(cwd, { "tools/evaluator": script("true") }),
  ],
  "an added recipient": ["seal_broken", edited((plan) => plan.lockbox.recipients.push(stranger.recipient))],
  "changed evaluator arguments": ["seal_broken", edited((plan) => plan.evaluation.argv.push("more"))],
  "a lowered min_stratum": ["seal_broken", edited((plan) => Object.assign(plan.lockbox, { min_stratum: 1 }))],
  "a truth that is no longer marked as sealed": ["seal_broken", edited((plan) => delete plan.inputs.truth.sealed)],
  "an added comparator": [
    "too_many_callsets",
    (box) => box.change((plan) => plan.comparators.push({ ...plan.comparators[1], id: "third" })),
  ],
  "an edited ledger": [
    "ledger_invalid",
    ({ ledger }) => writeFileSync(ledger, readText(ledger).replace('"max_openings":3', '"max_openings":4')),
  ],
  "no ledger": ["budget_missing", ({ ledger }) => rmSync(ledger)],
  "a used output folder": ["output_not_empty", ({ cwd }) => ({ out: join(cwd, "data") })],
};

/** Evaluates, and tells whether anything was decrypted. */
async function watched(box, input) {
  const labels = [];
  const progress = (label) => labels.push(label) && { advance() {}, done() {} };
  return { ...(await box.evaluate(box.parts, input, { progress })), decrypted: labels.includes("Opening") };
}

describe("evaluate", () => {
  it("opens once when nothing is wrong, and its evidence names the ledger's head", async () => {
    const box = await twoParts();
    rmSync(join(box.cwd, "data/other.vcf"));
    const { codes, decrypted, out } = await watched(box, { expect: digestsOf(box.parts) });
    expect([codes, decrypted, box.openings()]).toEqual([[], true, 1]);
    expect(readJson(out, "manifest.json").ledger.head).toBe(
      JSON.parse(readText(box.ledger).trim().split("\n").at(-1)).digest,
    );
    expect(await mustCall("verify", { dir: out })).toMatchObject({ status: "VERIFIED", kind: "lockbox" });
  });

  it.each(Object.keys(FAULTS))("stops before decryption at %s, and spends and writes nothing", async (fault) => {
    const [code, spoil] = FAULTS[fault];
    const box = await twoParts();
    const input = await spoil(box);
    const ledger = () => existsSync(box.ledger) && readText(box.ledger);
    const before = ledger();
    const { codes, decrypted, out } = await watched(box, input);
    expect([[...new Set(codes)], decrypted, ledger()]).toEqual([[code], false, before]);
    expect([existsSync(out), readdirSync(box.temp)]).toEqual([Boolean(input?.out), []]);
  });

  it("writes nothing into a frozen part, which would spoil it", async () => {
    const box = await lockbox();
    const part = await box.freeze();
    expect([(await box.evaluate([part], { out: join(part, "result") })).codes, box.openings()]).toEqual([["usage"], 0]);
    expect((await box.evaluate([part])).codes).toEqual([]);
  });

  it("starts no evaluator that was put in after sealing, not even for its version", async () => {
    const box = await twoParts();
    const planted = `#!/bin/sh\ntouch "${box.cwd}/started"; echo "tool 1.0"\n`;
    writeFiles(box.cwd, { "tools/evaluator": planted });
    box.change((plan) => Object.assign(plan.evaluation.tool.executable, { sha256: sha256(planted) }));
    expect((await box.evaluate(await box.freeze())).codes).toEqual(["seal_broken"]);
    expect(existsSync(join(box.cwd, "started"))).toBe(false);
  });

  it("does not decrypt one plan's truth as the callset of another that has the same recipient", async () => {
    const victim = await lockbox({ files: { "data/truth.vcf": vcf([99], "secret") } });
    const box = await twoParts({ sealWith: { recipient: [victim.recipient, stranger.recipient] } });
    expect((await watched(box, { identity: victim.identity })).codes).toEqual([]);
    copyFileSync(join(victim.cwd, "data/truth.vcf.age"), join(box.parts[0], CALLSET));
    rewrite(box.parts[0], ({ callsets, variants }) => {
      callsets[0].outputs[0].sha256 = readJson(victim.plan).inputs.truth.sha256;
      variants.copy = digestOf({});
    });
    expect(await watched(box, { identity: victim.identity })).toMatchObject({
      codes: ["callset_swapped"],
      decrypted: false,
    });
  });

  it("takes no other version's word for a part's variants", async () => {
    const box = await twoParts();
    const found = readJson(box.parts[0], "manifest.json").variants.copy;
    rewrite(box.parts[0], (it) => Object.assign(it, { benchlock_version: "0.0.1", variants: { copy: digestOf({}) } }));
    const { codes, out } = await watched(box);
    expect([codes, readJson(out, "manifest.json").frozen[0].variants]).toEqual([[], found]);
  });

  it("does not give an earlier night's scores to a part that only claims that night's variants", async () => {
    const box = await twoParts();
    const stated = readJson(box.parts[0], "manifest.json").variants;
    expect((await watched(box)).ok).toBe(true);
    writeFiles(box.cwd, { "data/reads.txt": vcf([60]) });
    await mustCall("pin", { file: box.plan, update: true, isolation: "none" });
    const parts = await box.freeze();
    rewrite(parts[0], ({ variants }) => Object.assign(variants, stated));
    const { codes, decrypted, out } = await watched({ ...box, parts });
    expect([codes, decrypted, box.openings()]).toEqual([["callset_swapped"], false, 1]);
    expect([existsSync(out), readdirSync(box.temp)]).toEqual([false, []]);
  });
});

describe("the budget", () => {
  async function night(box, calls) {
    writeFiles(box.cwd, { "data/reads.txt": calls });
    await mustCall("pin", { file: box.plan, update: true, isolation: "none" });
    return watched({ ...box, parts: await box.freeze() });
  }

  it("is not spent on the same variants, and stops new ones before decryption, even after resealing", async () => {
    const box = await twoParts({ sealWith: { max_openings: 1 } });
    expect((await watched(box)).json.ledger).toMatchObject({ reused: false, openings: 1 });
    const again = await night(box, vcf([60, 80], "another date"));
    expect([again.json.ledger.reused, again.decrypted, again.ok]).toEqual([true, false, true]);
    expect(await night(box, vcf([60]))).toMatchObject({ codes: ["budget_spent"], decrypted: false });
    box.restore();
    await box.seal({ max_openings: 5 });
    expect(await night(box, vcf([60]))).toMatchObject({ codes: ["budget_spent"], decrypted: false });
    expect(box.openings()).toBe(1);
  });
});
