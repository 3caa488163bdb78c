import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { canonicalJson, sha256 } from "../../src/core/digest.ts";
import { checksumsOf, manifestName } from "../../src/evidence/manifest.ts";
import { readEvidence } from "../../src/evidence/verify.ts";
import { CLI } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { example } from "../support/docs.ts";
import { IMAGES } from "../support/engines.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { lockbox, mustCall } from "../support/lockbox.ts";
import { project } from "../support/plans.ts";
import { workspace } from "../support/runs.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite } from "../support/wdl.ts";

const { privateKey: sign_key, publicKey } = generateKeyPairSync("ed25519", {
  publicKeyEncoding: { type: "spki", format: "pem" },
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
});
const edit = (plan) => Object.assign(plan, { evaluation: { builtin: "allele-match" } });

/** Each returns the signed evidence of a real run. */
const RUNS = {
  async "a comparison"() {
    const { plan, out } = project(edit);
    return (await mustCall("execute", { plan, out, sign_key, isolation: "none" })).out;
  },
  "a freeze": async () => (await lockbox({ edit })).freeze({ sign_key }),
  async "an evaluation"() {
    const box = await lockbox({ edit });
    return (await box.evaluate([await box.freeze()], { sign_key })).out;
  },
  async "a fixture test"() {
    const wdl = { outputs: "Int one = 1" };
    const suite = await fixtureSuite({
      one: { wdl, assertions: [{ kind: "value_equals", output: "one", expected: 1 }] },
    });
    expect((await suite.test({ out: suite.out, sign_key })).problems).toEqual([]);
    return suite.out;
  },
  async "an approved run"() {
    const site = workspace();
    return (await site.run((await site.plan()).json.plan_digest, { sign_key })).json.out;
  },
};

/** Changes the scores, or another file of a run that has none, and returns a manifest that agrees with the change. */
function changeResult(root) {
  const { manifest } = readEvidence(root);
  const file = manifest.files.find(({ path }) => path === "scores.json") ?? manifest.files[0];
  const text = '{"recall": 1}\n';
  writeFiles(root, { [file.path]: text });
  const before = file.sha256;
  Object.assign(file, { sha256: sha256(text), size: text.length });
  return {
    manifest,
    sums: readText(root, "SHA256SUMS").replace(`${before}  ${file.path}`, `${file.sha256}  ${file.path}`),
  };
}

const ALTERATIONS = {
  "a changed result": changeResult,
  "a changed result, with its checksum": (root) => writeFiles(root, { SHA256SUMS: changeResult(root).sums }),
  "a changed result, with its checksum and the manifest"(root) {
    const { manifest } = changeResult(root);
    const text = canonicalJson(manifest);
    const SHA256SUMS = checksumsOf({ manifest, digest: `sha256:${sha256(text)}` });
    writeFiles(root, { [manifestName(manifest.kind)]: text, SHA256SUMS });
  },
  "a changed manifest": (root) => appendFileSync(join(root, manifestName(readEvidence(root).manifest.kind)), "\n"),
  "a removed file, with its checksum"(root) {
    const [{ path, sha256 }] = readEvidence(root).manifest.files;
    rmSync(join(root, path));
    writeFiles(root, { SHA256SUMS: readText(root, "SHA256SUMS").replace(`${sha256}  ${path}\n`, "") });
  },
  "an added file": (root) => writeFiles(root, { "better/scores.json": "{}" }),
};

/** Stands in for GitHub's store of attestations, which knows the hash of what the documented step names. */
function programs(evidence) {
  const [step] = parse(example("docs/lockbox.md", "yaml", "actions/attest"));
  const attested = sha256(readText(step.with["subject-path"].replace("${{ steps.evaluate.outputs.out }}", evidence)));
  return tempFolder({
    gh: `#!/bin/sh\n[ "$1 $2" = "attestation verify" ] && [ "$(sha256sum < "$3")" = "${attested}  -" ]\n`,
    benchlock: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  });
}

/** Which checks accept the folder. A shell example is pasted as it is, with no `set -e`, and has no network. */
async function acceptedBy(cwd, bin) {
  const env = { PATH: `${bin}:${process.env.PATH}`, REPOSITORY: "lab/pipeline" };
  const paste = async (text) =>
    !(await execa("unshare", ["-rn", "sh", "-c", example("docs/lockbox.md", "sh", text)], { cwd, env, reject: false }))
      .failed;
  const checks = {
    cosign: await paste("cosign"),
    gh: await paste("gh attestation"),
    benchlock: (await call("verify", { dir: join(cwd, "result"), key: publicKey })).ok,
  };
  return Object.keys(checks).filter((name) => checks[name]);
}

describeWith(["cosign", "unshare", "bwrap", "miniwdl", { Docker: IMAGES.samtools }], "the documented checks", () => {
  it.each(Object.keys(RUNS))("accept the evidence of %s, and no alteration of it", async (kind) => {
    const evidence = await RUNS[kind]();
    const bin = programs(evidence);
    const accepted = {};
    for (const [name, alter] of Object.entries({ intact() {}, ...ALTERATIONS })) {
      const cwd = tempFolder({ "sign.pub": publicKey });
      cpSync(evidence, join(cwd, "result"), { recursive: true });
      alter(join(cwd, "result"));
      accepted[name] = await acceptedBy(cwd, bin);
    }
    const refused = Object.fromEntries(Object.keys(ALTERATIONS).map((name) => [name, []]));
    expect(accepted).toEqual({ intact: ["cosign", "gh", "benchlock"], ...refused });
  });
});
